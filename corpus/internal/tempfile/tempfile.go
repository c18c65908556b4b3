// Package tempfile makes temporary files that not even a kill leaves behind,
// on systems where an open file can lose its name.
package tempfile

import (
	"os"

	"github.com/refinedweb-go/refinedweb/internal/store/atomicfile"
)

// A File is open for reading and writing until Discard.
type File struct {
	*os.File
	named bool
}

// Create makes a file in dir, and dir if need be. "" is the system's folder.
func Create(dir string) (*File, error) {
	f := new(File)
	err := atomicfile.InFolder(dir, func() (err error) {
		f.File, err = os.CreateTemp(dir, ".refinedweb-*.tmp")
		return err
	})
	if err != nil {
		return nil, err
	}
	f.named = os.Remove(f.Name()) != nil
	return f, nil
}

// Discard closes and removes the file.
func (f *File) Discard() {
	_ = f.Close()
	if f.named {
		_ = os.Remove(f.Name())
	}
}
