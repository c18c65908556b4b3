// Package atomicfile writes files that appear whole or not at all.
package atomicfile

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// A File is written under a hidden name beside its path, until Commit.
type File struct {
	*os.File
	path string
	done bool
}

// Create starts a file, making its folder if need be.
func Create(path string) (*File, error) {
	dir := filepath.Dir(path)
	// Not os.CreateTemp: its mode 0600 would hide the result from the user's group.
	temp := filepath.Join(dir, "."+rand.Text()+".partial")
	f := &File{path: path}
	err := InFolder(dir, func() (err error) {
		f.File, err = os.OpenFile(temp, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o666)
		return err
	})
	if err != nil {
		return nil, err
	}
	return f, nil
}

// InFolder calls put, and if that finds something missing, makes dir and calls
// it again. The folder is nearly always there, so this spares looking first.
func InFolder(dir string, put func() error) error {
	if err := put(); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	return put()
}

// Commit flushes the file to disk and gives it its name.
// If that fails, the file is removed.
func (f *File) Commit() error { return f.publish(f.Sync()) }

// CommitScratch is Commit without the flush, for files that carry checksums and
// can be made again after a power cut.
func (f *File) CommitScratch() error { return f.publish(nil) }

func (f *File) publish(err error) error {
	if err = errors.Join(err, f.Close()); err == nil {
		err = Rename(f.Name(), f.path)
	}
	if err != nil {
		f.Abort()
	}
	f.done = true
	return err
}

// Abort removes the file. After Commit it does nothing, so it can be deferred.
func (f *File) Abort() {
	if !f.done {
		_ = f.Close()
		_ = os.Remove(f.Name())
	}
}

// Write writes a whole file.
func Write(path string, data []byte) error {
	f, err := Create(path)
	if err != nil {
		return err
	}
	defer f.Abort()
	if _, err := f.Write(data); err != nil {
		return err
	}
	return f.Commit()
}
