// From exposed light to linear colour that a screen can show.

// 0 is none, 1 Khronos PBR Neutral, 2 ACES and 3 AgX. Twin of `curve_number` in `shading/mesh_program.rs`.
override CURVE: u32 = 0u;

// The Khronos PBR Neutral Tone Mapper specification, 2024.
fn neutral(light: vec3<f32>) -> vec3<f32> {
    let reflected = 0.04;
    let knee = 0.8 - reflected;
    let desaturation = 0.15;
    let darkest = min(light.r, min(light.g, light.b));
    let color = light - select(reflected, darkest - darkest * darkest / (4.0 * reflected), darkest < 2.0 * reflected);
    let peak = max(max_element(color), knee);
    let compressed = 1.0 - (1.0 - knee) * (1.0 - knee) / (peak + 1.0 - 2.0 * knee);
    return mix(vec3(compressed), color * (compressed / peak), 1.0 / (desaturation * (peak - compressed) + 1.0));
}

// Stephen Hill's fit of the ACES reference and output transforms. The matrices are written by rows.
fn aces(light: vec3<f32>) -> vec3<f32> {
    let v = (light / 0.6) * mat3x3(0.59719, 0.35458, 0.04823, 0.07600, 0.90834, 0.01566, 0.02840, 0.13383, 0.83777);
    let fitted = (v * (v + 0.0245786) - 0.000090537) / (v * (0.983729 * v + 0.4329510) + 0.238081);
    return fitted * mat3x3(1.60475, -0.53108, -0.07367, -0.10208, 1.10813, -0.00605, -0.00327, -0.07276, 1.07602);
}

// Troy Sobotka's AgX, with Benjamin Wrensch's polynomial for its sigmoid. The matrices are written by columns.
fn agx(light: vec3<f32>) -> vec3<f32> {
    let inset = mat3x3(0.842479, 0.042328, 0.042376, 0.078434, 0.878469, 0.078434, 0.079224, 0.079166, 0.879143);
    let outset = mat3x3(1.196879, -0.052897, -0.052972, -0.098021, 1.151903, -0.098043, -0.099030, -0.098961, 1.151074);
    // From 10 stops below middle grey to 6.5 above.
    let x = saturate((log2(max(inset * light, vec3(1e-10)) / 0.18) + 10.0) / 16.5);
    let sigmoid = (((((15.5 * x - 40.14) * x + 31.96) * x - 6.868) * x + 0.4298) * x + 0.1191) * x - 0.00232;
    return pow(max(outset * sigmoid, vec3(1e-10)), vec3(2.2));
}

fn tone_curve(light: vec3<f32>) -> vec3<f32> {
    var color = light;
    if CURVE == 1u {
        color = neutral(color);
    } else if CURVE == 2u {
        color = aces(color);
    } else if CURVE == 3u {
        color = agx(color);
    }
    return saturate(color);
}
