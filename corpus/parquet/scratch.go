package parquet

import (
	"io"
	"os"
	"path/filepath"

	"github.com/refinedweb-go/refinedweb/internal/store/atomicfile"
)

// A scratch is a temporary file that grows at its end. Where an open file can
// do without a name it has none, so that a kill leaves nothing behind.
type scratch struct {
	io.ReaderAt
	file  *os.File
	size  int64
	named bool
}

// scratchDir prefers the disk that must hold the output anyway: the system's
// temporary folder is often small, or is memory.
func scratchDir(out io.Writer) string {
	if file, ok := out.(*atomicfile.File); ok {
		return filepath.Dir(file.Name())
	}
	return ""
}

func newScratch(dir string) (*scratch, error) {
	file, err := os.CreateTemp(dir, ".parquet-*.tmp")
	if err != nil {
		return nil, err
	}
	return &scratch{ReaderAt: file, file: file, named: os.Remove(file.Name()) != nil}, nil
}

func (s *scratch) Write(p []byte) (int, error) {
	n, err := s.file.Write(p)
	s.size += int64(n)
	return n, err
}

func (s *scratch) discard() {
	if _ = s.file.Close(); s.named {
		_ = os.Remove(s.file.Name())
	}
}
