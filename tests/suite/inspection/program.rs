//! The flags for inspection.

use std::path::Path;

use image::RgbaImage;

use super::{nested_cubes, scans::write_scan};
use crate::{gltf_file::write, support::*};

fn render(folder: &Path, line: &str) -> RgbaImage {
    succeeded(
        program(folder).args("render -o a.png --size 400x300".split(' ')).args(line.split(' ')).output().unwrap(),
    );
    read_png(folder.join("a.png"))
}

/// The housing is red, and the core green.
pub(super) fn write_cubes(folder: &Path) {
    write(folder, "a.mtl", "newmtl red\nKd 1 0 0\nnewmtl green\nKd 0 1 0\n");
    let colored =
        nested_cubes().replace("o Housing\n", "o Housing\nusemtl red\n").replace("o Core\n", "o Core\nusemtl green\n");
    write(folder, "a.obj", format!("mtllib a.mtl\n{colored}"));
}

#[test]
fn render_cuts_draws_edges_and_says_what_is_wrong() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    write_cubes(folder);
    let flat = "a.obj --side front --orthographic";
    let red =
        |line: &str| box_around(&render(folder, &format!("{flat}{line}")), |[r, g, _]| r > 100 && r / 2 > g).unwrap();
    let [left, top, right, bottom] = red("");
    assert!((right - left).abs_diff(bottom - top) <= 1);
    let quarter = red(" --section 2,0,0,0 --section 0,-1,0,0 --section 0,0,1,0.75");
    assert!(
        quarter.iter().zip([left, top, 199, 149]).all(|(found, wanted)| found.abs_diff(wanted) <= 1),
        "{quarter:?}"
    );

    let drawing = render(folder, "a.obj --edges hidden-line");
    assert!(count_where(&drawing, |rgb| rgb == WHITE) > 110_000 && count_where(&drawing, |rgb| rgb[0] < 100) > 500);

    for (line, expected) in [
        ("--section 0,0,0,1", "the normal is zero"),
        ("--section 1,0", "four numbers"),
        ("--color-by heat", "there are x, y, z"),
    ] {
        let output = program(folder).args("render a.obj -o b.png".split(' ')).args(line.split(' ')).output().unwrap();
        assert!(!output.status.success() && String::from_utf8_lossy(&output.stderr).contains(expected), "{line}");
    }
}

#[test]
fn render_colours_meshes_and_scans_by_a_field_with_a_legend() {
    let folder = tempfile::tempdir().unwrap();
    write_cubes(folder.path());
    write_scan(folder.path().join("a.laz"), 2, 2, [[255, 0, 0]; 2]);
    for line in [
        "a.obj --side front --color-by y",
        "a.laz --side top --point-size 14 --color-by intensity",
        "a.laz --side top --point-size 14 --color-by y --range 5412345,5412349",
    ] {
        let picture = render(folder.path(), &format!("{line} --color-map gray --background 0000ff"));
        let greys = [90, 150, 210].map(|y| picture.get_pixel(200, y).0);
        assert!(
            greys.iter().all(|[r, _, b, _]| r == b) && greys[0][0] > greys[1][0] + 30 && greys[1][0] > greys[2][0] + 30,
            "{greys:?}"
        );
        assert!(picture.get_pixel(377, 282)[2] < 9 && picture.get_pixel(377, 115)[0] > 245);
    }
    let cut = render(folder.path(), "a.laz --side top --point-size 14 --section 1,0,0,512347.1");
    assert!(box_around(&cut, |[r, g, _]| r > 100 && g < 20).unwrap()[2].abs_diff(200) < 15);
}
