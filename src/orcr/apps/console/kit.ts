// What the fleet's screens take from the console's own page.
export { show } from "../../../console/api/shown.js";
export { ApiError, api as inboxApi, clientAt } from "../../../console/page/api.js";
export { Bars, sum } from "../../../console/page/bars.js";
export { ago, fullTime, now } from "../../../console/page/clock.js";
export { uncover, useFreshGesture } from "../../../console/page/gesture.js";
export { Icon } from "../../../console/page/icons.js";
export { Input } from "../../../console/page/inbox/request.js";
export { Standing, troubleOf } from "../../../console/page/inbox/status.js";
export { type Loaded, refresh, useLoad } from "../../../console/page/load.js";
export { recall, remember } from "../../../console/page/memory.js";
export { Await, Badge, counted, Empty, Notice, type Tone } from "../../../console/page/parts.js";
export { href, Link, navigate, type PageRoute, useOpenedPane } from "../../../console/page/router.js";
export { SearchBox } from "../../../console/page/search.js";
export { Block, LongText } from "../../../console/page/values/block.js";
export { ShowMore, useFold, useLatest } from "../../../console/page/values/fold.js";
export { Text } from "../../../console/page/values/text.js";
