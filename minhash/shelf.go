package minhash

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"os"

	"github.com/zeebo/xxh3"
)

// A shelf is a task's private file of records, written in order and then read
// in any:
//
//	record = u32(length) u32(sum of data) data
type shelf struct {
	file *os.File
	out  *bufio.Writer
	size int64

	last   []byte // the record read last
	lastAt int64
}

const shelfHeader = 8

func createShelf(dir string) (*shelf, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	file, err := os.CreateTemp(dir, "shelf-")
	if err != nil {
		return nil, err
	}
	return &shelf{file: file, out: bufio.NewWriterSize(file, 64<<10), lastAt: -1}, nil
}

// put adds a record and returns its place. Errors are left to flush.
func (s *shelf) put(data []byte) int64 {
	record := binary.LittleEndian.AppendUint32(s.out.AvailableBuffer(), uint32(len(data)))
	record = append(binary.LittleEndian.AppendUint32(record, uint32(xxh3.Hash(data))), data...)
	_, _ = s.out.Write(record)
	s.size += int64(len(record))
	return s.size - int64(len(record))
}

func (s *shelf) flush() error { return s.out.Flush() }

// get returns the record at a place. It is good until the next call.
func (s *shelf) get(at int64) ([]byte, error) {
	if at == s.lastAt {
		return s.last, nil
	}
	var header [shelfHeader]byte
	if _, err := s.file.ReadAt(header[:], at); err != nil {
		return nil, fmt.Errorf("reading %s: %w", s.file.Name(), err)
	}
	data := make([]byte, min(int64(binary.LittleEndian.Uint32(header[:])), s.size-at-shelfHeader))
	if _, err := s.file.ReadAt(data, at+shelfHeader); err != nil {
		return nil, fmt.Errorf("reading %s: %w", s.file.Name(), err)
	}
	if uint32(xxh3.Hash(data)) != binary.LittleEndian.Uint32(header[4:]) {
		return nil, fmt.Errorf("%s fails its checksum at byte %d", s.file.Name(), at)
	}
	s.last, s.lastAt = data, at
	return data, nil
}

func (s *shelf) close() {
	_ = s.file.Close()
	_ = os.Remove(s.file.Name()) // the task's folder goes in the end anyway
}
