package unpack

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"
)

// members reads gzip member by member, so as to know which bytes a checksum
// has covered, and to carry on after a corrupt member.
type members struct {
	stored   *bufio.Reader
	file     *file // under stored
	member   gzip.Reader
	inside   bool
	offset   int64
	verified int64 // offset of the current member's first byte
	searched int64 // offset in the file before which no further member is sought
	failedAt int64 // offset in the file of the last fault
}

func (m *members) reset(stored *bufio.Reader, f *file) {
	*m = members{stored: stored, file: f, member: m.member}
}

// position returns the offset in the file of the next byte.
func (m *members) position() int64 { return m.file.offset - int64(m.stored.Buffered()) }

func (m *members) Read(p []byte) (int, error) {
	if !m.inside {
		if err := m.open(); err != nil {
			return 0, err
		}
	}
	n, err := m.member.Read(p)
	m.offset += int64(n)
	if errors.Is(err, io.EOF) {
		m.inside, err = false, nil
	}
	return n, err
}

func (m *members) open() error {
	m.verified = m.offset
	if err := m.skipPadding(); err != nil {
		return err
	}
	m.searched = m.position() + 1
	if err := m.member.Reset(m.stored); err != nil {
		return err
	}
	m.member.Multistream(false)
	m.inside = true
	return nil
}

// maxPadding is the size of tar's blocks, to which it pads a file with zeros.
const maxPadding = 10240

// skipPadding returns nil if a member may start here. Zeros are harmless only as
// padding at the end: elsewhere they stand where members were lost.
func (m *members) skipPadding() error {
	zeros := 0
	next, err := m.stored.ReadByte()
	for ; err == nil && next == 0; zeros++ {
		next, err = m.stored.ReadByte()
	}
	if err == nil {
		_ = m.stored.UnreadByte() // cannot fail after ReadByte
	}
	if err == nil && zeros > 0 || errors.Is(err, io.EOF) && zeros > maxPadding {
		m.searched = m.position()
		return fmt.Errorf("%d zero bytes stand in place of a member", zeros)
	}
	return err
}

// resume finds what may be the next member. If it is not, reading fails again.
func (m *members) resume() error {
	// Inflating garbage can run on through the members that follow, so go back,
	// though over no byte twice.
	at := m.position()
	m.file.rewind(min(at, max(m.searched, m.failedAt, at-rewindBytes)))
	m.stored.Reset(m.file)
	m.inside, m.failedAt = false, max(m.failedAt, at)

	magic := []byte(gzipMagic + "\x08")
	for {
		data, err := m.stored.Peek(max(m.stored.Buffered(), len(magic)))
		if at := bytes.Index(data, magic); at >= 0 {
			_, err = m.stored.Discard(at)
			return err
		}
		if err != nil {
			return err
		}
		_, _ = m.stored.Discard(len(data) - len(magic) + 1) // they are buffered
	}
}
