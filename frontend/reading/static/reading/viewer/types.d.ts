/** `shape` is a DICOM function (linear, exact, sigmoid), or the name of a part that holds a curve. */
export type Voi = { centre: number; width: number; shape: string };

/** Written by `studies/media`. */
export type Manifest = {
  kind: "image" | "series" | "clip";
  width: number;
  height: number;
  count: number;
  parts: Record<string, string>;
  windows: Voi[];
  inverted?: boolean;
  hounsfield?: boolean;
  /** Millimetres across and down. */
  spacing?: [number, number];
  at_detector?: boolean;
  /** A pixel's height over its width. */
  aspect?: number;
  /** The patient's sides at the left, top, right and bottom. */
  sides?: string[];
  /** The highest value of each slice. */
  peaks?: number[];
  fps?: number;
  seconds?: number;
  video?: string;
};

export type View = { label: string; url: string; manifest: Manifest; max_plays?: number | null };
export type Box = { x: number; y: number; width: number; height: number; slice?: number | null; label?: string };
export type Explanation = { kind: string; label?: string; view?: number; medium?: View; boxes?: Box[] };

export type Point = { x: number; y: number };
/** Takes image pixels to the canvas: `x + column × across`, `y + row × down`. */
export type Placement = { x: number; y: number; across: number; down: number };

/** Grey pixels. Each level is half the size of the one before. A value is `code × slope + intercept`. */
export type Level = { codes: Uint16Array<ArrayBuffer>; width: number; height: number };
export type Plane = { levels: Level[]; slope: number; intercept: number; highestCode: number };
export type Frame = Plane | ImageBitmap | HTMLVideoElement;

export type ViewerEvent = { type: string } & Record<string, string | number | boolean>;
export type Report = (event: ViewerEvent) => void;
export type Tool = "pan" | "scroll" | "window" | "ruler";
