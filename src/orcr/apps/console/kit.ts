// What the fleet's screens take from the console's own page.
export { show } from "../../../console/api/shown.js";
export { ApiError, api as inboxApi, clientAt } from "../../../console/page/api.js";
export { ago, fullTime, now } from "../../../console/page/clock.js";
export { useFreshGesture } from "../../../console/page/gesture.js";
export { Icon } from "../../../console/page/icons.js";
export { Input } from "../../../console/page/inbox/request.js";
export { Standing, troubleOf } from "../../../console/page/inbox/status.js";
export { refresh, useLoad } from "../../../console/page/load.js";
export { recall, remember } from "../../../console/page/memory.js";
export { Await, Badge, counted, Empty, Notice, type Tone } from "../../../console/page/parts.js";
export { href, Link, navigate, type PageRoute } from "../../../console/page/router.js";
export { SearchBox } from "../../../console/page/search.js";
export { Block, LongText } from "../../../console/page/values/block.js";
export { useFold } from "../../../console/page/values/fold.js";
export { Text } from "../../../console/page/values/text.js";
