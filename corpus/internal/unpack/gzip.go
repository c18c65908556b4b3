package unpack

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"

	"github.com/refinedweb-go/refinedweb/corpus/internal/inflate"
)

// A gzip file (RFC 1952) is one or more members. Each is a header, a DEFLATE
// stream, and a trailer with the CRC-32 and the size of what that gives.
const (
	memberMagic  = gzipMagic + "\x08"
	trailerBytes = 8

	maxHeaderBytes = 128 << 10
	streamBytes    = 128 << 10 // are inflated at a time
	// maxPadding is the size of tar's blocks, to which it pads a file with zeros.
	maxPadding = 10240
)

var (
	errHeader   = errors.New("a member's header is invalid")
	errChecksum = errors.New("a member fails its checksum")
)

// members reads gzip member by member, so as to know which bytes a checksum has
// covered, and to carry on after a corrupt member.
type members struct {
	file  *file
	ahead prefetcher

	decoder *inflate.Decoder
	history []byte // what the member being streamed has given last
	crc     uint32
	inside  bool // a member is being streamed

	offset   int64 // of the end of what has been inflated
	verified int64 // of the end of the last whole member
	searched int64 // offset in the file before which no further member is sought
	failedAt int64 // offset in the file of the last fault

	pending []byte // what Read has yet to give
	err     error  // and then
}

// next returns more bytes, with or without an error. They are either a whole
// member, whose memory becomes the caller's, or valid until the next call.
func (m *members) next() (data []byte, whole *memory, err error) {
	if !m.inside {
		m.verified = m.offset
		if whole := m.ahead.take(m.file); whole != nil {
			m.offset += int64(len(whole.bytes))
			m.verified = m.offset
			m.searched = m.file.offset
			return whole.bytes, whole, nil
		}
		if err := m.open(); err != nil {
			return nil, nil, err
		}
	}
	data, err = m.stream()
	return data, nil, err
}

// Read is next for those who need an [io.Reader].
func (m *members) Read(p []byte) (int, error) {
	if len(m.pending) == 0 && m.err == nil {
		m.pending, _, m.err = m.next()
	}
	n := copy(p, m.pending)
	m.pending = m.pending[n:]
	if len(m.pending) > 0 {
		return n, nil
	}
	return n, m.err
}

func (m *members) open() error {
	if err := m.skipPadding(); err != nil {
		return err
	}
	m.searched = m.file.offset + 1
	for {
		size, err := headerSize(m.file.unread())
		if !errors.Is(err, io.ErrUnexpectedEOF) {
			m.file.discard(size)
			m.decoder.Reset()
			m.history = m.history[:0]
			m.crc = 0
			m.inside = err == nil
			return err
		}
		if !m.file.fill() {
			return m.file.errShort()
		}
	}
}

// headerSize returns the length of the header with which data starts.
func headerSize(data []byte) (int, error) {
	const hasCRC, hasExtra, hasName, hasComment = 2, 4, 8, 16
	size := 10
	if !bytes.HasPrefix([]byte(memberMagic), data[:min(len(data), len(memberMagic))]) {
		return 0, errHeader
	}
	if len(data) < size+2 {
		return 0, io.ErrUnexpectedEOF
	}
	flags := data[3]
	if flags&hasExtra != 0 {
		size += 2 + int(binary.LittleEndian.Uint16(data[size:]))
	}
	for _, text := range []byte{hasName, hasComment} {
		if flags&text != 0 && size <= len(data) {
			before, _, _ := bytes.Cut(data[size:], []byte{0})
			size += len(before) + 1
		}
	}
	if flags&hasCRC != 0 {
		size += 2
	}
	switch {
	case size > maxHeaderBytes:
		return 0, errHeader
	case size > len(data):
		return 0, io.ErrUnexpectedEOF
	}
	return size, nil
}

// checkTrailer compares a member's trailer with what the member gave.
func checkTrailer(trailer []byte, crc uint32, size int64) error {
	if binary.LittleEndian.Uint32(trailer) != crc || binary.LittleEndian.Uint32(trailer[4:]) != uint32(size) {
		return errChecksum
	}
	return nil
}

// stream inflates more of the current member.
func (m *members) stream() ([]byte, error) {
	if cap(m.history)-len(m.history) < streamBytes/2 {
		m.history = append(m.history[:0], m.history[len(m.history)-inflate.History:]...)
	}
	start := len(m.history)
	end, used, err := m.decoder.Decode(m.history[:cap(m.history)], start, m.file.unread())
	m.file.discard(used)
	m.history = m.history[:end]
	data := m.history[start:]
	m.offset += int64(len(data))
	m.crc = crc32.Update(m.crc, crc32.IEEETable, data)
	switch {
	case err == nil:
		return data, m.close()
	case errors.Is(err, inflate.ErrCorrupt):
		return data, err
	case len(data) == 0 && !m.file.fill():
		return nil, m.file.errShort()
	}
	return data, nil
}

func (m *members) close() error {
	trailer := m.file.peek(trailerBytes)
	if len(trailer) < trailerBytes {
		return m.file.errShort()
	}
	m.file.discard(trailerBytes)
	if err := checkTrailer(trailer, m.crc, m.offset-m.verified); err != nil {
		return err
	}
	m.inside = false
	m.verified = m.offset
	return nil
}

// skipPadding returns nil if a member may start here. Zeros are harmless only as
// padding at the end: elsewhere they stand where members were lost.
func (m *members) skipPadding() error {
	zeros := 0
	data := m.file.peek(1)
	for len(data) > 0 && data[0] == 0 {
		n := len(data) - len(bytes.TrimLeft(data, "\x00"))
		zeros += n
		m.file.discard(n)
		data = m.file.peek(1)
	}
	switch {
	case len(data) > 0 && zeros > 0, zeros > maxPadding && !m.file.failed():
		m.searched = m.file.offset
		return fmt.Errorf("%d zero bytes stand in place of a member", zeros)
	case len(data) == 0:
		return m.file.err
	}
	return nil
}

// resume finds what may be the next member. If it is not, reading fails again.
func (m *members) resume() error {
	// Inflating garbage can run on through the members that follow, so go back,
	// though over no byte twice.
	at := m.file.offset
	from := max(m.searched, m.failedAt, at-rewindBytes)
	m.file.discard(int(min(from, at+int64(len(m.file.unread()))) - at))
	m.failedAt = max(m.failedAt, at)
	m.inside = false
	for {
		data := m.file.unread()
		if start := bytes.Index(data, []byte(memberMagic)); start >= 0 {
			m.file.discard(start)
			return nil
		}
		m.file.discard(max(len(data)-len(memberMagic)+1, 0))
		if !m.file.fill() {
			return m.file.err
		}
	}
}
