// Package urlset stores the URLs that a run kept, and looks them up on disk.
//
// A set is a folder of parts, named "I-of-N" with N a power of two. Part I holds
// the sorted 64-bit hashes whose top bits are I. Hashes are uniform, so
// interpolation finds one in two or three reads, and nothing is loaded whole.
// Among a billion URLs, a new one is taken for an old one once in 18 billion.
// All numbers are little-endian:
//
//	part    = block* trailer
//	block   = u64(hash){511} u64(sum)    the last block may be shorter
//	trailer = "RWUS" u32(version) u64(count) u64(total of the hashes) u64(sum)
//
// Each sum is XXH3 of its block or trailer, seeded with its offset.
package urlset

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"iter"
	"math"
	"math/bits"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/refinedweb-go/refinedweb/internal/store/atomicfile"
)

const (
	magic       = "RWUS"
	version     = 1
	perBlock    = 511
	blockSize   = 8 * (perBlock + 1)
	trailerSize = 32
)

var le = binary.LittleEndian

// Hash returns a URL's key. Only the scheme and host ignore case.
func Hash(url string) uint64 {
	scheme, rest, ok := strings.Cut(url, "://")
	if !ok {
		return xxh3.HashString(url)
	}
	end := strings.IndexAny(rest, "/?#")
	if end < 0 {
		end = len(rest)
	}
	host := strings.LastIndexByte(rest[:end], '@') + 1
	return xxh3.HashString(strings.ToLower(scheme) + "://" + rest[:host] + strings.ToLower(rest[host:end]) + rest[end:])
}

// PartOf returns which of so many parts holds a hash.
func PartOf(hash uint64, parts int) int {
	part, _ := bits.Mul64(hash, uint64(parts))
	return int(part)
}

// bounds returns the least and greatest hash of a part.
func bounds(part, parts int) (lo, hi uint64) {
	width := math.MaxUint64 / uint64(parts)
	lo = uint64(part) * (width + 1)
	return lo, lo + width
}

// PartName returns the name of a part's file.
func PartName(part, parts int) string { return fmt.Sprintf("%04d-of-%04d", part, parts) }

// WritePart writes the file of a part from its sorted hashes, which may repeat.
func WritePart(path string, sorted iter.Seq[uint64]) error {
	file, err := atomicfile.Create(path)
	if err != nil {
		return err
	}
	defer file.Abort()
	out := bufio.NewWriterSize(file, 16*blockSize)
	var block []byte
	var offset, count, total, last uint64
	flush := func() {
		block = le.AppendUint64(block, xxh3.HashSeed(block, offset))
		_, _ = out.Write(block) // Flush returns the error
		offset, block = offset+uint64(len(block)), block[:0]
	}
	for hash := range sorted {
		if count > 0 && hash == last {
			continue
		}
		block, count, total, last = le.AppendUint64(block, hash), count+1, total+hash, hash
		if count%perBlock == 0 {
			flush()
		}
	}
	if len(block) > 0 {
		flush()
	}
	block = le.AppendUint64(le.AppendUint64(le.AppendUint32(append(block, magic...), version), count), total)
	flush()
	if err := out.Flush(); err != nil {
		return err
	}
	return file.Commit()
}

// A Set is open for look-ups, from any number of goroutines.
type Set struct {
	Count uint64 // of URLs
	Total uint64 // of their hashes: a fingerprint, whatever the number of parts
	parts []*part
}

type part struct {
	file         *os.File
	count, total uint64
	end          int64 // of the blocks
}

// Open opens the set in a folder.
func Open(dir string) (*Set, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var first, parts int
	for _, entry := range entries {
		if _, err := fmt.Sscanf(entry.Name(), "%d-of-%d", &first, &parts); err == nil {
			break
		}
	}
	if bits.OnesCount(uint(parts)) != 1 {
		return nil, fmt.Errorf("%s holds no set of URLs", dir)
	}
	s := &Set{}
	for i := range parts {
		file, err := os.Open(filepath.Join(dir, PartName(i, parts)))
		if err == nil {
			s.parts = append(s.parts, &part{file: file})
			err = s.parts[i].readTrailer()
		}
		if err != nil {
			s.Close()
			return nil, err
		}
		s.Count, s.Total = s.Count+s.parts[i].count, s.Total+s.parts[i].total
	}
	return s, nil
}

// Close closes the set's files.
func (s *Set) Close() {
	for _, p := range s.parts {
		_ = p.file.Close() // nothing was written
	}
}

func (p *part) readTrailer() error {
	info, err := p.file.Stat()
	if err != nil {
		return err
	}
	p.end = info.Size() - trailerSize
	trailer, err := p.read(make([]byte, trailerSize), p.end)
	if err != nil {
		return err
	}
	if v := le.Uint32(trailer[len(magic):]); v != version {
		return fmt.Errorf("URL set %s has format version %d, and this release reads version %d", p.file.Name(), v, version)
	}
	p.count, p.total = le.Uint64(trailer[8:]), le.Uint64(trailer[16:])
	return nil
}

// read fills buf from offset, and returns it without its sum.
func (p *part) read(buf []byte, offset int64) ([]byte, error) {
	if _, err := p.file.ReadAt(buf, offset); err != nil {
		return nil, fmt.Errorf("URL set %s is cut short: %w", p.file.Name(), err)
	}
	data := buf[:max(len(buf)-8, 0)]
	if len(data) == 0 || xxh3.HashSeed(data, uint64(offset)) != le.Uint64(buf[len(data):]) {
		return nil, fmt.Errorf("URL set %s fails its checksum at byte %d", p.file.Name(), offset)
	}
	return data, nil
}

func (p *part) blocks() int64 { return (p.end + blockSize - 1) / blockSize }

func (p *part) block(i int64, hashes *[perBlock]uint64) ([]uint64, error) {
	var buf [blockSize]byte
	data, err := p.read(buf[:min(blockSize, p.end-i*blockSize)], i*blockSize)
	for j := range len(data) / 8 {
		hashes[j] = le.Uint64(data[8*j:])
	}
	return hashes[:len(data)/8], err
}

// Contains reports whether the set holds a hash.
func (s *Set) Contains(hash uint64) (bool, error) {
	i := PartOf(hash, len(s.parts))
	p := s.parts[i]
	least, greatest := bounds(i, len(s.parts))
	var buf [perBlock]uint64
	for lo, hi := int64(0), p.blocks(); lo < hi; {
		guess := min(lo+int64(float64(hash-least)/(float64(greatest-least)+1)*float64(hi-lo)), hi-1)
		hashes, err := p.block(guess, &buf)
		switch {
		case err != nil:
			return false, err
		case hash < hashes[0]:
			hi, greatest = guess, hashes[0]
		case hash > hashes[len(hashes)-1]:
			lo, least = guess+1, hashes[len(hashes)-1]
		default:
			_, found := slices.BinarySearch(hashes, hash)
			return found, nil
		}
	}
	return false, nil
}

// Each calls f on the hashes that fall into one part of a set of so many parts.
func (s *Set) Each(part, parts int, f func(hash uint64)) error {
	least, greatest := bounds(part, parts)
	var buf [perBlock]uint64
	for _, p := range s.parts[PartOf(least, len(s.parts)) : PartOf(greatest, len(s.parts))+1] {
		for i := range p.blocks() {
			hashes, err := p.block(i, &buf)
			if err != nil {
				return err
			}
			for _, hash := range hashes {
				if least <= hash && hash <= greatest {
					f(hash)
				}
			}
		}
	}
	return nil
}
