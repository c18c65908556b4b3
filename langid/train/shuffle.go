package train

import (
	"bufio"
	"encoding/binary"
	"math/rand/v2"
	"os"

	"github.com/refinedweb-go/refinedweb/phase/spill"
)

const (
	sorterMemory = 64 << 20
	headerBytes  = 8 // a text's label and length
)

// A shuffler gives any number of texts back in a random order, in fixed memory.
// It appends them to a file, and sorts their offsets by random keys.
type shuffler struct {
	file    *os.File
	writer  *bufio.Writer
	size    int64
	offsets *spill.Sorter
	random  *rand.Rand
}

type labelledText struct {
	label int
	text  string
}

func newShuffler(dir string, seed uint64) (*shuffler, error) {
	file, err := os.CreateTemp(dir, "texts-")
	if err != nil {
		return nil, err
	}
	return &shuffler{
		file:    file,
		writer:  bufio.NewWriterSize(file, 1<<20),
		offsets: spill.NewSorter(dir, sorterMemory),
		random:  rand.New(rand.NewPCG(seed, 0)),
	}, nil
}

func (s *shuffler) add(label int, text string) error {
	s.offsets.Add(spill.Pair{Key: s.random.Uint64(), Value: uint64(s.size)})
	s.size += int64(headerBytes + len(text))
	header := binary.LittleEndian.AppendUint32(s.writer.AvailableBuffer(), uint32(label))
	header = binary.LittleEndian.AppendUint32(header, uint32(len(text)))
	if _, err := s.writer.Write(header); err != nil {
		return err
	}
	_, err := s.writer.WriteString(text)
	return err
}

// all yields the texts, in the same order each time. Nothing may be added afterwards.
func (s *shuffler) all(yield func(labelledText, error) bool) {
	if err := s.writer.Flush(); err != nil {
		yield(labelledText{}, err)
		return
	}
	var buffer []byte
	for pair := range s.offsets.Sorted {
		text, err := s.readAt(int64(pair.Value), &buffer)
		if !yield(text, err) || err != nil {
			return
		}
	}
	if err := s.offsets.Err(); err != nil {
		yield(labelledText{}, err)
	}
}

func (s *shuffler) readAt(offset int64, buffer *[]byte) (labelledText, error) {
	var header [headerBytes]byte
	if _, err := s.file.ReadAt(header[:], offset); err != nil {
		return labelledText{}, err
	}
	label := int(binary.LittleEndian.Uint32(header[:]))
	length := int(binary.LittleEndian.Uint32(header[4:]))
	if len(*buffer) < length {
		*buffer = make([]byte, length)
	}
	text := (*buffer)[:length]
	_, err := s.file.ReadAt(text, offset+headerBytes)
	return labelledText{label, string(text)}, err
}

func (s *shuffler) close() {
	s.offsets.Close()
	_ = s.file.Close() // nothing in it is needed any more
}
