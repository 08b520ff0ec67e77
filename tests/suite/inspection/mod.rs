//! What a CAD, survey or science tool needs of a view.

mod order;
