//! A COLLADA `<geometry>`.

use std::collections::hash_map::Entry;

use glam::{Vec2, Vec3};
use roxmltree::Node;
use rustc_hash::FxHashMap;

use super::{
    faces::{Welder, triangulate},
    reader::Reader,
    xml,
};
use crate::{
    asset::{MeshData, Topology},
    import::Result,
};

/// A document's elements by their ids. Exporters give several the same one, so each is found by its kind too.
pub struct Ids<'a, 'text>(FxHashMap<&'a str, Vec<Node<'a, 'text>>>);

impl<'a, 'text> Ids<'a, 'text> {
    pub fn of(root: Node<'a, 'text>) -> Self {
        let mut ids = FxHashMap::<_, Vec<_>>::default();
        for (id, node) in root.descendants().filter_map(|node| Some((node.attribute("id")?, node))) {
            ids.entry(id).or_default().push(node);
        }
        Self(ids)
    }

    /// The element of one of these kinds.
    pub fn get(&self, url: &str, kinds: &[&str]) -> Option<Node<'a, 'text>> {
        let nodes = self.0.get(url.trim().trim_start_matches('#'))?;
        nodes.iter().copied().find(|node| kinds.contains(&node.tag_name().name()))
    }

    /// What an `<instance_…>` names.
    pub fn instanced(&self, instance: Node<'_, '_>) -> Result<Node<'a, 'text>> {
        self.named_by(instance, "url", &[instance.tag_name().name().trim_start_matches("instance_")])
    }

    fn named_by(&self, node: Node<'_, '_>, attribute: &str, kinds: &[&str]) -> Result<Node<'a, 'text>> {
        let url = xml::attribute(node, attribute)?;
        self.get(url, kinds).ok_or_else(|| xml::fault(node, format_args!("it names {url:?}, which is not there")))
    }
}

/// One attribute of a primitive's corners.
struct Input<'a> {
    semantic: &'a str,
    /// Of its index among a corner's.
    offset: usize,
    source: roxmltree::NodeId,
}

/// An array, and the numbers in each of its rows.
type Source = (Vec<f32>, usize);

/// Each primitive, with the symbol of its material.
pub fn read<'a>(
    reader: &mut Reader<'_>,
    ids: &Ids<'a, '_>,
    geometry: Node<'a, '_>,
) -> Result<Vec<(Option<&'a str>, MeshData)>> {
    let (mut meshes, mut sources) = (Vec::new(), FxHashMap::default());
    for primitive in xml::find(geometry, &["mesh"]).iter().flat_map(Node::children) {
        match primitive.tag_name().name() {
            "triangles" | "polylist" | "polygons" | "trifans" | "tristrips" | "lines" | "linestrips" => {
                let (inputs, stride) = inputs_of(ids, primitive, &mut sources)?;
                meshes.push((primitive.attribute("material"), mesh_of(primitive, &inputs, stride, &sources)?));
            }
            "" | "source" | "vertices" | "extra" => {}
            other => reader.warn(format_args!("its <{other}> is not supported, and is left out")),
        }
    }
    Ok(meshes)
}

/// The first input of each kind that is drawn, and how many indices a corner has.
fn inputs_of<'a>(
    ids: &Ids<'a, '_>,
    primitive: Node<'a, '_>,
    sources: &mut FxHashMap<roxmltree::NodeId, Source>,
) -> Result<(Vec<Input<'a>>, usize)> {
    let (mut inputs, mut stride) = (Vec::<Input<'_>>::new(), 1);
    for shared in xml::children(primitive, "input") {
        let offset =
            usize::from(xml::numbers::<u16>(shared, shared.attribute("offset").unwrap_or("0"))?.pop().unwrap_or(0));
        stride = stride.max(offset + 1);
        let own = match shared.attribute("semantic") {
            Some("VERTEX") => xml::children(ids.named_by(shared, "source", &["vertices"])?, "input").collect(),
            _ => vec![shared],
        };
        for input in own {
            let semantic = xml::attribute(input, "semantic")?;
            if ["POSITION", "NORMAL", "TEXCOORD", "COLOR"].contains(&semantic)
                && inputs.iter().all(|known| known.semantic != semantic)
            {
                let source = ids.named_by(input, "source", &["source"])?;
                if let Entry::Vacant(entry) = sources.entry(source.id()) {
                    entry.insert(source_of(source)?);
                }
                // Exporters leave empty arrays for what a mesh lacks.
                inputs.extend((!sources[&source.id()].0.is_empty()).then_some(Input {
                    semantic,
                    offset,
                    source: source.id(),
                }));
            }
        }
    }
    Ok((inputs, stride))
}

fn source_of(source: Node<'_, '_>) -> Result<Source> {
    let array = xml::find(source, &["float_array"]).ok_or_else(|| xml::fault(source, "it has no float_array"))?;
    let [stride] = xml::floats_or(xml::find(source, &["technique_common", "accessor"]), "stride", [3.0])?;
    Ok((xml::numbers(array, array.text().unwrap_or_default())?, (stride as usize).max(1)))
}

fn mesh_of(
    primitive: Node<'_, '_>,
    inputs: &[Input<'_>],
    stride: usize,
    sources: &FxHashMap<roxmltree::NodeId, Source>,
) -> Result<MeshData> {
    let kind = primitive.tag_name().name();
    let mut data = MeshData::new(
        if kind.starts_with("line") { Topology::Lines } else { Topology::Triangles },
        Vec::new(),
        Vec::new(),
    );
    let mut welder = Welder::new();
    let counts = xml::find(primitive, &["vcount"])
        .map(|node| xml::numbers::<usize>(node, node.text().unwrap_or_default()))
        .transpose()?;
    for list in xml::children(primitive, "p") {
        let mut corners = Vec::new();
        for indices in xml::numbers::<u32>(list, list.text().unwrap_or_default())?.chunks_exact(stride) {
            let (mut key, mut values) = ([0; 4], [Vec3::ZERO; 4]);
            for (place, input) in inputs.iter().enumerate() {
                let ((numbers, width), index) = (&sources[&input.source], indices[input.offset]);
                let missing =
                    || xml::fault(list, format_args!("it uses {} {index}, which is not there", input.semantic));
                let row = numbers.chunks_exact(*width).nth(index as usize).ok_or_else(missing)?;
                (key[place], values[place]) =
                    (index, Vec3::from([0, 1, 2].map(|axis| row.get(axis).copied().unwrap_or(0.0))));
            }
            corners.push(welder.vertex(key, || {
                for (input, value) in inputs.iter().zip(values) {
                    match input.semantic {
                        "POSITION" => data.positions.push(value),
                        "NORMAL" => data.normals.push(value),
                        "TEXCOORD" => data.uvs[0].push(Vec2::new(value.x, 1.0 - value.y)),
                        _ => data.colors.push(value.saturate().extend(1.0)),
                    }
                }
            }));
        }
        match (kind, &counts) {
            ("triangles", _) => data.indices.extend(corners.as_chunks::<3>().0.as_flattened()),
            ("lines", _) => data.indices.extend(corners.as_chunks::<2>().0.as_flattened()),
            ("linestrips", _) => data.indices.extend(corners.windows(2).flatten()),
            ("trifans", _) => {
                data.indices.extend((2..corners.len()).flat_map(|i| [corners[0], corners[i - 1], corners[i]]))
            }
            ("tristrips", _) => data
                .indices
                .extend((2..corners.len()).flat_map(|i| [corners[i - 2 + i % 2], corners[i - 1 - i % 2], corners[i]])),
            (_, None) => triangulate(&corners, &data.positions, &mut data.indices),
            (_, Some(counts)) => {
                let mut rest = &corners[..];
                for &count in counts {
                    let polygon = rest
                        .split_off(..count)
                        .ok_or_else(|| xml::fault(list, "it has fewer corners than vcount says"))?;
                    triangulate(polygon, &data.positions, &mut data.indices);
                }
            }
        }
    }
    data.sections[0].indices.end = data.indices.len() as u32;
    Ok(data)
}
