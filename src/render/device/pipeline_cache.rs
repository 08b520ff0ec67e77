//! Compiled pipelines, kept in a file between runs. Without the file, or with a damaged one, they are only compiled again.

#![allow(unsafe_code, reason = "wgpu cannot check all that a driver has written")]

use std::path::{Path, PathBuf};

pub struct PipelineCache {
    pub raw: wgpu::PipelineCache,
    file: PathBuf,
    /// Of the file as it was read, so that an unchanged one is not written again.
    length: usize,
}

impl PipelineCache {
    /// `None` if the device cannot cache pipelines.
    pub(super) fn open(device: &wgpu::Device, folder: &Path) -> Option<Self> {
        let key = wgpu::util::pipeline_cache_key(&device.adapter_info());
        let file = folder.join(key.filter(|_| device.features().contains(wgpu::Features::PIPELINE_CACHE))?);
        let data = std::fs::read(&file).ok();
        let descriptor =
            wgpu::PipelineCacheDescriptor { label: Some("proscenium"), data: data.as_deref(), fallback: true };
        // SAFETY: the data is what `get_data` gave for an adapter with this key, in a folder that the host vouches for. wgpu
        // checks that it is whole, and from the same driver.
        let raw = unsafe { device.create_pipeline_cache(&descriptor) };
        Some(Self { raw, file, length: data.map_or(0, |data| data.len()) })
    }

    /// By way of another name, so that no other process reads half of it.
    fn save(&self, data: &[u8]) -> std::io::Result<()> {
        let unfinished = self.file.with_extension(format!("{}-{:p}", std::process::id(), self));
        self.file.parent().map_or(Ok(()), std::fs::create_dir_all)?;
        let saved = std::fs::write(&unfinished, data).and_then(|()| std::fs::rename(&unfinished, &self.file));
        saved.inspect_err(|_| _ = std::fs::remove_file(&unfinished))
    }
}

impl Drop for PipelineCache {
    fn drop(&mut self) {
        if let Some(data) = self.raw.get_data().filter(|data| data.len() != self.length)
            && let Err(error) = self.save(&data)
        {
            tracing::warn!("cannot write {}: {error}", self.file.display());
        }
    }
}
