// The build bundles `page/` into this module, so that the page travels inside a server that is itself bundled.
export const script: string;
export const styles: string;
