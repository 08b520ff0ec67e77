//! Finding the files that a robot names.

use std::path::{Path, PathBuf};

use crate::import::{ImportOptions, files::Files};

pub struct Packages<'a> {
    /// Those beside the robot.
    pub files: &'a Files,
    pub robot: PathBuf,
    pub options: &'a ImportOptions,
}

impl Packages<'_> {
    /// A file, and those beside it that it may read in turn.
    pub fn locate(&self, uri: &str) -> Result<(PathBuf, Files), String> {
        let storage = &self.files.storage;
        let robot = storage.real(&self.robot);
        let own = robot.parent().unwrap_or(&robot);
        let within = |folder: &Path, root: Option<&Path>, relative: &str| {
            let path = self.files.moved(folder, root).locate(relative)?;
            let files = self.files.moved(path.parent().unwrap_or(&path), root);
            Ok::<_, String>((path, files))
        };
        // The root that the caller has set holds, unless this other is allowed too.
        let root_or = |folder: &Path, other: &Path, relative: &str| {
            within(folder, self.files.root(), relative).or_else(|why| {
                if self.options.finds_packages { within(folder, Some(other), relative) } else { Err(why) }
            })
        };
        let above = own.parent().unwrap_or(own);
        let in_package = uri.strip_prefix("package://").or(uri.strip_prefix("model://"));
        let Some((package, relative)) = in_package.and_then(|rest| rest.split_once('/')) else {
            // Simulators also measure a plain path from the package that holds the robot's folder.
            return root_or(own, above, uri).or_else(|why| root_or(above, above, uri).map_err(|_| why));
        };
        let relative = relative.trim_start_matches('/');
        if let Some((_, folder)) = self.options.packages.iter().find(|(name, _)| name == package) {
            return within(folder, Some(folder), relative).map_err(|why| format!("in the package {package:?}, {why}"));
        }
        let is_plain_name = !matches!(package, "" | "." | "..") && !package.contains('\\');
        let by_name = own.ancestors().map(|folder| folder.join(package)).filter(|_| is_plain_name);
        // A download often has another name than its package, or no folder for it at all.
        let is_own =
            |&(depth, folder): &(usize, &Path)| depth < 2 || storage.size(&folder.join("package.xml")).is_some();
        let renamed = own.ancestors().enumerate().filter(is_own).map(|(_, folder)| folder.to_owned());
        let mut refusal = None;
        for folder in by_name.chain(renamed).filter(|folder| storage.may_be_folder(folder)) {
            match root_or(&folder, &folder, relative) {
                Ok(found) => return Ok(found),
                Err(why) => refusal = refusal.or(storage.size(&folder.join(relative)).and(Some(why))),
            }
        }
        Err(refusal.unwrap_or_else(|| {
            format!(
                "{uri:?} was not found: if the package {package:?} is not in a folder above the robot, give its folder"
            )
        }))
    }
}
