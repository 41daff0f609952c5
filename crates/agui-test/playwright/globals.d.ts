// What `tapLinks` leaves in a page.

interface Window {
  __AGUI_TEST__: {
    isOffline: boolean;
    cut(): void;
    /** The page's first connection, once the library has loaded. */
    handle(): any;
    /** Asks the page's gateway, with its credential. `{id}` in the path stands for its stream. */
    request(path: string, body?: object): Promise<string>;
  };
  __AGUI_REPLAY__?: boolean;
}
