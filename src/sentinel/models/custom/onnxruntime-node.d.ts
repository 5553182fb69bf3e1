// Version 1.17.0 was published without its declarations. It re-exports this package, on which it depends.
declare module "onnxruntime-node" {
  export * from "onnxruntime-common";
}
