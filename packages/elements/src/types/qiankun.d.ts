interface Window {
  /** Where a sub-app's files are. qiankun sets it on that app's stand-in for `window`. */
  __INJECTED_PUBLIC_PATH_BY_QIANKUN__?: string;
}
