// The layers of a traced picture's film. Each of these is the first of four, and all but the farthest depth are sums.

// The light that has noise, and the square of its brightness.
const FILM_LIGHT: i32 = 0;
// The light that has none, and the share of the background that shows.
const FILM_SHARP_LIGHT: i32 = 4;
// The denoiser's albedo, and the farthest depth.
const FILM_ALBEDO: i32 = 8;
// The denoiser's normal and distance.
const FILM_NORMAL: i32 = 12;
