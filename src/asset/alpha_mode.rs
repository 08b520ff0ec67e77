/// What the base colour's alpha does.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum AlphaMode {
    /// Nothing.
    #[default]
    Opaque,
    /// The surface is cut away where alpha is below this value.
    Mask(f32),
    /// The surface is blended over what is behind it. Its shadow needs `View::see_through_shadows`.
    Blend,
    /// The surface's light, times alpha, is added to what is behind it: fire and glows. It casts no shadow.
    Add,
    /// What is behind the surface is multiplied by its colour, as far as alpha says: tinted film. It casts no shadow.
    Multiply,
}
