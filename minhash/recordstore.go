package minhash

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"os"

	"github.com/zeebo/xxh3"
)

// A recordStore holds records that are added in order and then read in any.
// Those that do not fit in its memory go to a private file.
//
//	record = u32(length) u32(sum of data) data
type recordStore struct {
	dir    string
	memory int64
	head   []byte // the first records

	file   *os.File // the rest, or nil
	out    *bufio.Writer
	size   int64 // of all records
	last   []byte
	lastAt int64 // the place of the record that was read from the file last
}

const recordHeader = 8

func newRecordStore(dir string, memory int64) *recordStore {
	return &recordStore{dir: dir, memory: memory, lastAt: -1}
}

func appendRecord(dst, data []byte) []byte {
	dst = binary.LittleEndian.AppendUint32(dst, uint32(len(data)))
	dst = binary.LittleEndian.AppendUint32(dst, uint32(xxh3.Hash(data)))
	return append(dst, data...)
}

// add adds a record and returns its place.
func (s *recordStore) add(data []byte) (place int64, err error) {
	place = s.size
	s.size += recordHeader + int64(len(data))
	if s.size <= s.memory {
		s.head = appendRecord(s.head, data)
		return place, nil
	}
	if s.file == nil {
		if err := s.create(); err != nil {
			return 0, err
		}
	}
	_, err = s.out.Write(appendRecord(s.out.AvailableBuffer(), data))
	return place, err
}

func (s *recordStore) create() (err error) {
	if err := os.MkdirAll(s.dir, 0o777); err != nil {
		return err
	}
	s.file, err = os.CreateTemp(s.dir, "records-")
	s.out = bufio.NewWriterSize(s.file, 64<<10)
	return err
}

// flush must come between the last add and the first get.
func (s *recordStore) flush() error {
	if s.file == nil {
		return nil
	}
	return s.out.Flush()
}

// get returns the record at a place. It is good until the next call.
func (s *recordStore) get(place int64) ([]byte, error) {
	if place < int64(len(s.head)) {
		record := s.head[place:]
		return record[recordHeader:][:binary.LittleEndian.Uint32(record)], nil
	}
	if place == s.lastAt {
		return s.last, nil
	}
	offset := place - int64(len(s.head))
	var header [recordHeader]byte
	if _, err := s.file.ReadAt(header[:], offset); err != nil {
		return nil, fmt.Errorf("reading %s: %w", s.file.Name(), err)
	}
	data := make([]byte, min(int64(binary.LittleEndian.Uint32(header[:])), s.size-place-recordHeader))
	if _, err := s.file.ReadAt(data, offset+recordHeader); err != nil {
		return nil, fmt.Errorf("reading %s: %w", s.file.Name(), err)
	}
	if uint32(xxh3.Hash(data)) != binary.LittleEndian.Uint32(header[4:]) {
		return nil, fmt.Errorf("%s fails its checksum at byte %d", s.file.Name(), offset)
	}
	s.last = data
	s.lastAt = place
	return data, nil
}

func (s *recordStore) close() {
	if s.file != nil {
		_ = s.file.Close()
		_ = os.Remove(s.file.Name()) // the task's folder goes in the end anyway
	}
}
