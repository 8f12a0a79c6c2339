// Modules that the bundler makes. Each exports the URL of one content-hashed file.

declare module 'planlab-formats/wasm' {
  const url: string;
  export default url;
}

declare module 'planlab-ui/wasm' {
  const url: string;
  export default url;
}

declare module 'planlab-worker/wasm' {
  const url: string;
  export default url;
}

declare module 'planlab-worker/later-wasm' {
  const url: string;
  export default url;
}

declare module 'planlab-worker/script' {
  const url: string;
  export default url;
}
