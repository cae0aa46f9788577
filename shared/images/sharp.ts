import sharp from "sharp";

// Each picture is a new buffer, so libvips' cache never hits, and keeping it costs a fifth of a small picture's time.
sharp.cache(false);

export { sharp };
