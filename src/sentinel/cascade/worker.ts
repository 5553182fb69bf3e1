import { bundledThresholds, loadEncoder, loadScreen } from "../models/index.js";
import { serve } from "./serve.js";

serve(async (model) => ({
  screen: loadScreen(),
  encoder: await (model === undefined ? loadEncoder() : (await import("../models/custom.js")).loadCustomEncoder(model)),
  thresholds: bundledThresholds(),
}));
