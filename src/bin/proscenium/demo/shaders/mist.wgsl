// A wisp of mist: a soft blob that waves break up, a little differently in each particle.

fn surface(s: ptr<function, Surface>) {
    let at = (*s).uv * 2.0 - 1.0;
    let own = (*s).instance_data.zw * 40.0;
    let waves = sin(at.x * 4.0 + own.x + sin(at.y * 3.0 + own.y) * 1.5) * sin(at.y * 2.5 + own.y + (*s).time * 0.2);
    let blob = saturate(1.0 - dot(at, at));
    (*s).base_color.a *= blob * blob * (0.7 + 0.3 * waves);
}
