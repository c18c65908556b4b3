package corpus

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/refinedweb-go/refinedweb/internal/store/outdir"
)

// This file says which parts of a folder are data.

// isData reports whether a name is neither hidden nor one that sets of data are
// known to carry along. Any other is read, and so fails loudly if it is no data.
func isData(name string, isDir bool) bool {
	name = strings.ToLower(name)
	if strings.HasPrefix(name, ".") {
		return false
	}
	if isDir {
		return name != "_temporary" && name != "_delta_log" && name != "_spark_metadata" && name != "__macosx" && name != "__pycache__"
	}
	if strings.HasPrefix(name, "_started_") || strings.HasPrefix(name, "_committed_") || strings.HasSuffix(name, "_$folder$") {
		return false
	}
	switch path.Ext(strings.TrimSuffix(name, ".gz")) {
	case ".md", ".rst", ".py", ".yaml", ".yml", ".lock", ".paths",
		".md5", ".sha1", ".sha256", ".sha512", ".crc", ".cdx", ".cdxj":
		return false
	}
	stem := strings.TrimSuffix(name, ".txt")
	if strings.HasSuffix(stem, "_sha256") { // as OSCAR names its checksums
		return false
	}
	switch stem {
	case "readme", "license", "licence", "copying", "notice", "citation", "citation.cff", "requirements", "version", "cachedir.tag",
		"checksum", "checksums", "md5sum", "md5sums", "sha1sums", "sha256sum", "sha256sums", "sha512sums",
		"dataset_info.json", "dataset_infos.json", "dataset_dict.json", "state.json",
		"_success", "_metadata", "_common_metadata", "thumbs.db", "desktop.ini":
		return false
	}
	return true
}

// isLocalData is isData for an entry that may be a link. One that leads back to
// a folder above it is no data.
func isLocalData(path string, entry fs.DirEntry) bool {
	if entry.Type()&fs.ModeSymlink == 0 {
		return isData(entry.Name(), entry.IsDir())
	}
	target, err := os.Stat(path)
	if err != nil || !target.IsDir() {
		return isData(entry.Name(), false)
	}
	for dir := filepath.Dir(path); dir != path; path, dir = dir, filepath.Dir(dir) {
		if above, err := os.Stat(dir); err == nil && os.SameFile(above, target) {
			return false
		}
	}
	return isData(entry.Name(), true)
}

// dataFolder returns the folder of shards in the output of a job, whose other
// folders hold rejected documents and the like, and "" for any other folder. It
// asks has whether the folder holds a path.
func dataFolder(has func(path string) bool) (string, error) {
	isJob := has(outdir.Manifest)
	switch {
	case !has(outdir.Report) && isJob:
		return outdir.Data, errors.New("it is the output of an unfinished job")
	case !has(outdir.Report):
		return "", nil
	case has(outdir.Index):
		return outdir.Data, errors.New("it is a saved index, which holds no documents")
	case isJob, has(outdir.ReportPage) && has(outdir.URLs):
		return outdir.Data, nil
	}
	return "", nil
}

// localDataFolder is dataFolder for a local folder, which may also be a data set
// in Hugging Face's cache. That holds each file twice, and maybe old revisions.
func localDataFolder(dir string) (string, error) {
	has := func(name string) bool {
		_, err := os.Lstat(filepath.Join(dir, name))
		return err == nil
	}
	if !has("snapshots") || !has("blobs") {
		return dataFolder(has)
	}
	if revision, err := os.ReadFile(filepath.Join(dir, "refs", "main")); err == nil {
		return "snapshots/" + strings.TrimSpace(string(revision)), nil
	}
	if revisions, _ := os.ReadDir(filepath.Join(dir, "snapshots")); len(revisions) > 1 {
		return "snapshots", errors.New("it is a Hugging Face cache of several revisions: name one of the folders in its snapshots/")
	}
	return "snapshots", nil
}
