package spill

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"

	"github.com/zeebo/xxh3"
)

// A CorruptError says that a spill file is missing, cut short or changed.
// A job that meets one runs the file's producer again.
type CorruptError struct {
	Path    string
	Problem string
}

func (e *CorruptError) Error() string {
	return fmt.Sprintf("intermediate file %s %s", e.Path, e.Problem)
}

// A File is a spill file open for reading. It is safe for concurrent use.
type File struct {
	file     *os.File
	size     uint64
	sections int
	tables   []byte
}

// Open opens a spill file and checks that it is whole.
func Open(path string) (*File, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, &CorruptError{path, "is missing"}
	} else if err != nil {
		return nil, err
	}
	f := &File{file: file}
	if err := f.readFooter(); err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

func (f *File) readFooter() error {
	info, err := f.file.Stat()
	if err != nil {
		return err
	}
	f.size = uint64(info.Size())
	header, err := f.read(nil, 0, headerSize)
	if err != nil {
		return err
	}
	if string(header[:len(magic)]) != magic {
		return f.Corrupt("is no spill file")
	}
	if v := le.Uint32(header[len(magic):]); v != version {
		return f.Corrupt(fmt.Sprintf("has format version %d, and this release reads version %d", v, version))
	}
	tail, err := f.read(nil, f.size-footerTail, footerTail)
	if err != nil {
		return err
	}
	tables := 8 * uint64(le.Uint32(tail))
	if tables > f.size/4 { // each run takes far more; spares reading a wrong length
		return f.Corrupt("is cut short")
	}
	footer, err := f.readSummed(f.size-footerTail-tables, tables+footerTail)
	if err != nil {
		return err
	}
	f.tables = footer[:tables]
	f.sections = int(le.Uint32(tail[4:]))
	return nil
}

// read reads n bytes at offset, into buf if they fit.
func (f *File) read(buf []byte, offset, n uint64) ([]byte, error) {
	if offset > f.size || n > f.size-offset {
		return nil, f.Corrupt("is cut short")
	}
	buf = slices.Grow(buf[:0], int(n))[:n]
	_, err := f.file.ReadAt(buf, int64(offset))
	if errors.Is(err, io.EOF) {
		err = f.Corrupt("is cut short")
	}
	return buf, err
}

func (f *File) readSummed(offset, n uint64) ([]byte, error) {
	data, err := f.read(nil, offset, n)
	if err != nil {
		return nil, err
	}
	if xxh3.HashSeed(data[:n-8], offset) != le.Uint64(data[n-8:]) {
		return nil, f.badSum(offset)
	}
	return data[:n-8], nil
}

func (f *File) badSum(offset uint64) error {
	return f.Corrupt(fmt.Sprintf("is cut short or fails its checksum at byte %d", offset))
}

// Corrupt returns the error for a problem with the file's content.
func (f *File) Corrupt(problem string) error { return &CorruptError{f.file.Name(), problem} }

// Close closes the file.
func (f *File) Close() { _ = f.file.Close() } // nothing was written

// Sections returns the number of sections.
func (f *File) Sections() int { return f.sections }

// Section returns the bytes of one section, in the order of writing.
func (f *File) Section(i int) *Stream { return f.Range(i, i+1) }

// Range returns the bytes of sections lo to hi-1, at the cost of reading one.
// What each Append wrote stays together, but the order among sections depends
// on the writer's memory.
func (f *File) Range(lo, hi int) *Stream {
	s := &Stream{file: f, lo: uint64(lo), hi: uint64(hi), tables: f.tables}
	if lo < 0 || lo > hi || hi > f.sections {
		s.err = f.Corrupt(fmt.Sprintf("has %d sections, not %d", f.sections, hi))
	}
	return s
}

// A Stream reads sections, verifying each block first. It holds 128 KiB at most.
// Its methods return zeros after an error: check Err when done.
type Stream struct {
	file      *File
	lo, hi    uint64
	tables    []byte // of the runs still to read
	next, end uint64 // what is left of this run
	buf       []byte
	ahead     []byte // the part of buf that starts at next
	block     []byte // verified and unread
	err       error
}

// Err returns the first error. The end of the stream is none, unless it came
// in the middle of a value.
func (s *Stream) Err() error { return s.err }

// More reports whether there is another byte to read.
func (s *Stream) More() bool { return len(s.block) > 0 || s.advance() }

func (s *Stream) advance() bool {
	for s.err == nil && len(s.block) == 0 {
		switch {
		case s.next < s.end:
			s.err = s.readBlock()
		case len(s.tables) > 0:
			table := le.Uint64(s.tables)
			s.next, s.end = s.entry(table, s.lo), s.entry(table, s.hi)
			s.tables = s.tables[8:]
			s.ahead = nil
		default:
			return false
		}
	}
	return s.err == nil
}

func (s *Stream) entry(table, i uint64) uint64 {
	entry, err := s.file.readSummed(table+i*entrySize, entrySize)
	if err != nil {
		s.err = err
		return 0
	}
	return le.Uint64(entry)
}

func (s *Stream) readBlock() error {
	whole := func() bool {
		return len(s.ahead) >= blockHeader && uint64(le.Uint32(s.ahead)) <= uint64(len(s.ahead)-blockHeader)
	}
	if !whole() {
		var err error
		if s.buf, err = s.file.read(s.buf, s.next, min(s.end-s.next, 2*(blockHeader+blockSize))); err != nil {
			return err
		}
		s.ahead = s.buf
		if !whole() {
			return s.file.badSum(s.next)
		}
	}
	n := blockHeader + int(le.Uint32(s.ahead))
	block := s.ahead[blockHeader:n]
	if xxh3.HashSeed(block, s.next) != le.Uint64(s.ahead[4:]) {
		return s.file.badSum(s.next)
	}
	s.block = block
	s.ahead = s.ahead[n:]
	s.next += uint64(n)
	return nil
}

// Next appends the next n bytes to dst.
func (s *Stream) Next(dst []byte, n int) []byte {
	for n > 0 {
		if !s.More() {
			s.short()
			break
		}
		k := min(n, len(s.block))
		dst = append(dst, s.block[:k]...)
		s.block = s.block[k:]
		n -= k
	}
	return dst
}

// Uvarint reads what [binary.AppendUvarint] wrote.
func (s *Stream) Uvarint() uint64 {
	if v, n := binary.Uvarint(s.block); n > 0 {
		s.block = s.block[n:]
		return v
	}
	var v uint64
	for shift := 0; shift < 64 && s.More(); shift += 7 {
		b := s.block[0]
		s.block = s.block[1:]
		v |= uint64(b&0x7f) << shift
		if b < 0x80 {
			return v
		}
	}
	s.short()
	return 0
}

// Pair reads what [Writer.AppendPair] wrote.
func (s *Stream) Pair() Pair {
	data := s.block
	if len(data) >= pairSize {
		s.block = data[pairSize:]
	} else {
		data = s.Next(make([]byte, 0, pairSize), pairSize)
		if s.err != nil {
			return Pair{}
		}
	}
	return Pair{le.Uint64(data), le.Uint64(data[8:])}
}

// Pairs yields the rest of the stream as pairs.
func (s *Stream) Pairs(yield func(Pair) bool) {
	for s.More() {
		p := s.Pair()
		if s.err != nil || !yield(p) {
			return
		}
	}
}

// short fails the stream for ending inside a value.
func (s *Stream) short() {
	s.block = nil
	if s.err == nil {
		s.err = s.file.Corrupt("ends in the middle of a record")
	}
}
