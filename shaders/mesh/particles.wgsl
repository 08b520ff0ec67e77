// Particles. A particle's path is integrated in closed form from its number and its age, so nothing is stored for it.
// The emitter is a block of the scene's poses, which `scene/particles.rs` lays out.

// Twin of `ParticleForm`: 0 is a billboard, 1 a streak, 2 a ribbon and 3 a mesh.
override PARTICLE_FORM: u32 = 0u;

// The cells of a block. Twins of the fields of `EmitterCells` in `scene/particles.rs`.
const COUNTS: u32 = 1u;
const KEYS: u32 = 2u;
const SHAPE: u32 = 3u;
const LIFETIME_AND_SPEED: u32 = 4u;
const SIZE_AND_SPIN: u32 = 5u;
const ACCELERATION_AND_DRAG: u32 = 6u;
const EDDIES: u32 = 7u;
const SPREAD_STRETCH_FLIPBOOK: u32 = 8u;
const FIRST_KEY: u32 = 9u;
const RUN_CELLS: u32 = 8u;

// Jarzynski and Olano 2020, "Hash Functions for GPU Rendering": pcg4d, as four numbers from 0 to 1.
fn random4(seed: vec4<u32>) -> vec4<f32> {
    let mixed = mix_lanes(seed * 1664525u + 1013904223u);
    return vec4<f32>(mix_lanes(mixed ^ (mixed >> vec4(16u))) >> vec4(8u)) / 16777216.0;
}

fn mix_lanes(v: vec4<u32>) -> vec4<u32> {
    let x = v.x + v.y * v.w;
    let y = v.y + v.z * x;
    let z = v.z + x * y;
    return vec4(x, y, z, v.w + y * z);
}

// Evenly spread over the cap of the sphere around +Y that reaches down to this cosine.
fn random_direction(random: vec2<f32>, min_cosine: f32) -> vec3<f32> {
    let y = mix(1.0, min_cosine, random.x);
    let radius = sqrt(saturate(1.0 - y * y));
    return vec3(radius * cos(2.0 * PI * random.y), y, radius * sin(2.0 * PI * random.y));
}

fn random_place(block: u32, random: vec3<f32>) -> vec3<f32> {
    let shape = pose_floats(block + SHAPE);
    let in_ball = random_direction(random.xy, -1.0) * pow(random.z + 1e-9, 1.0 / 3.0);
    let on_disc = vec3(cos(2.0 * PI * random.y), 0.0, sin(2.0 * PI * random.y)) * sqrt(random.z);
    return shape.xyz * select(select(random * 2.0 - 1.0, in_ball, shape.w == 1.0), on_disc, shape.w == 2.0);
}

// What is settled when a particle is born.
struct Birth {
    age: f32,
    lifetime: f32,
    // Of the emitter at that time, measured from where it is now.
    transform: mat4x3<f32>,
    // These two are in the emitter's space.
    position: vec3<f32>,
    velocity: vec3<f32>,
    // For its size, spin and angle, and one for a user's shader.
    random: vec4<f32>,
    axis: vec3<f32>,
}

// A run is a group of particles with consecutive numbers. This finds the one that has the particle drawn at `index`.
fn find_run(block: u32, index: u32) -> u32 {
    let counts = poses[block + COUNTS];
    var range = vec2(0u, counts.y);
    while range.y - range.x > 1u {
        let middle = (range.x + range.y) / 2u;
        range = select(vec2(range.x, middle), vec2(middle, range.y), poses[block + counts.z + middle * RUN_CELLS].x <= index);
    }
    return block + counts.z + range.x * RUN_CELLS;
}

fn birth_of(block: u32, index: u32) -> Birth {
    let run = find_run(block, index);
    let numbers = poses[run];
    let timing = pose_floats(run + 1u);
    let within = index - numbers.x;
    let seed = vec3(numbers.y + within, numbers.z, poses[block + COUNTS].w);
    let place = random4(vec4(seed, 0u));
    let motion = random4(vec4(seed, 1u));
    let ranges = pose_floats(block + LIFETIME_AND_SPEED);

    var birth: Birth;
    birth.age = timing.x - timing.y * f32(within);
    birth.lifetime = mix(ranges.x, ranges.y, place.w);
    let share = timing.z + timing.w * f32(within);
    let packed = joint(run + 2u) * (1.0 - share) + joint(run + 5u) * share;
    birth.transform = unpack_affine(packed[0], packed[1], packed[2]);
    birth.position = random_place(block, place.xyz);
    let direction = random_direction(motion.xy, pose_floats(block + SPREAD_STRETCH_FLIPBOOK).x);
    birth.velocity = direction * mix(ranges.z, ranges.w, motion.z);
    birth.random = random4(vec4(seed, 2u));
    birth.axis = random_direction(vec2(motion.w, birth.random.w), -1.0);
    return birth;
}

fn rotation(axis: vec3<f32>, angle: f32) -> mat3x3<f32> {
    let s = axis * sin(angle);
    let c = cos(angle);
    let t = axis * (1.0 - c);
    return mat3x3(t * axis.x + vec3(c, s.z, -s.y), t * axis.y + vec3(-s.z, c, s.x), t * axis.z + vec3(s.y, -s.x, c));
}

// The distances that a velocity of 1 and an acceleration of 1 cover against drag. Twin of `travel` in
// `scene/particles.rs`.
fn travel(age: f32, drag: f32) -> vec2<f32> {
    let x = drag * age;
    let coasted = (1.0 - exp(-x)) / max(drag, 1e-9);
    // With little drag those differences cancel, and their series is exact enough.
    let series = vec2(age * (1.0 - x / 2.0 + x * x / 6.0), age * age * (0.5 - x / 6.0 + x * x / 24.0));
    return select(vec2(coasted, (age - coasted) / max(drag, 1e-9)), series, x < 0.1);
}

// Measured from the emitter.
fn position_at(block: u32, birth: Birth, age: f32) -> vec3<f32> {
    let forces = pose_floats(block + ACCELERATION_AND_DRAG);
    let eddies = pose_floats(block + EDDIES);
    let distances = travel(age, forces.w);
    let local = rotation(vec3(0.0, 1.0, 0.0), eddies.w * age) * (birth.position + birth.velocity * distances.x);
    let position = birth.transform * vec4(local, 1.0) + forces.xyz * distances.y;
    // An Arnold-Beltrami-Childress flow, which has no divergence, so it neither gathers nor thins the particles.
    let phase = (position - birth.transform[3]) * eddies.y + eddies.z;
    return position + (sin(phase.zxy) + cos(phase.yzx)) * (0.5 * eddies.x * age);
}

// Interpolates evenly spaced keys.
fn over_life(first: u32, count: u32, life: f32) -> vec4<f32> {
    let at = saturate(life) * f32(count - 1u);
    return mix(pose_floats(first + u32(at)), pose_floats(first + min(u32(at) + 1u, count - 1u)), fract(at));
}

// Axes with Y along a line and Z towards the eye. X and Z have a length of 1.
fn axes_along(line: vec3<f32>, position: vec3<f32>) -> mat3x3<f32> {
    let to_eye = select(-view.forward, normalize_or_zero(-position), view.perspective > 0.0);
    let side = cross(line, to_eye);
    let x = select(normalize(view.right), normalize_or_zero(side), dot(side, side) > 1e-20);
    return mat3x3(x, cross(to_eye, x), to_eye);
}

fn expand_instance(emitter: Instance, slot: u32, in: ShapeInput, instance_index: u32) -> Expanded {
    let block = emitter.pose;
    let last = poses[block + COUNTS].x - 1u;
    // A ribbon's quad has its lower edge on one particle, and its upper edge on the next.
    let index = min(instance_index + u32(PARTICLE_FORM == 2u && in.position.y > 0.0), last);
    let birth = birth_of(block, index);
    let life = birth.age / birth.lifetime;
    let keys = poses[block + KEYS];
    let ranges = pose_floats(block + SIZE_AND_SPIN);
    let others = pose_floats(block + SPREAD_STRETCH_FLIPBOOK);
    let size = mix(ranges.x, ranges.y, birth.random.x) * over_life(block + FIRST_KEY + keys.x, keys.y, life).x
        * mean_scale(birth.transform);
    let angle = mix(ranges.z, ranges.w, birth.random.y) * birth.age + birth.random.z * 2.0 * PI * f32(keys.z);

    var position = position_at(block, birth, birth.age);
    let relative = position + emitter.world_from_mesh[3] - view.eye;
    var axes = mat3x3(normalize(view.right), normalize(view.up), -view.forward) * rotation(vec3(0.0, 0.0, 1.0), angle) * size;
    let frame = min(floor(life * others.z * others.w), others.z * others.w - 1.0);
    let row = floor((frame + 0.5) / others.z);
    var uv_transform = vec4(1.0, 1.0, frame - row * others.z, row) / others.zwzw;
    if PARTICLE_FORM == 1u {
        let line = position - position_at(block, birth, max(birth.age - others.y, 0.0));
        axes = axes_along(line, relative) * size;
        axes[1] += line;
        position -= line / 2.0;
    } else if PARTICLE_FORM == 2u {
        let older = birth_of(block, max(index, 1u) - 1u);
        let younger = birth_of(block, min(index + 1u, last));
        axes = axes_along(position_at(block, younger, younger.age) - position_at(block, older, older.age), relative) * size;
        // Both quads that meet at this particle must put their edge on it.
        position -= axes[1] * in.position.y;
        uv_transform = vec4(1.0, 0.0, 0.0, life);
    } else if PARTICLE_FORM == 3u {
        axes = rotation(birth.axis, angle) * size;
    }
    let world_from_mesh = mat4x3(axes[0], axes[1], axes[2], position + emitter.world_from_mesh[3]);
    let data = vec4(life, birth.age, birth.random.w, birth.random.z);
    let color = over_life(block + FIRST_KEY, keys.x, life);
    return Expanded(world_from_mesh, color, uv_transform, data, life < 1.0 || PARTICLE_FORM == 2u);
}
