package urlfilter

import (
	"bytes"
	"math/bits"

	"github.com/zeebo/xxh3"
)

// A siteSet holds domains, and paths under domains, in about nine bytes each.
//
// An entry is one key: 56 bits of hash over an 8-bit tag, its category. Keys
// lie grouped by their top bits, some four to a bucket, so that a look-up
// touches two cache lines. Among 4.6 million entries a name is found by
// accident once in 10^10 look-ups.
type siteSet struct {
	keys    []uint64
	starts  []uint32 // bucket b is keys[starts[b]:starts[b+1]]
	shift   int      // from a key to its bucket
	maxPath int      // the length of the longest path, 0 without any
	tags    []string // the name of each tag
}

const (
	tagMask       = 0xff
	maxCategories = tagMask
	// maxEntry bounds a list entry, and with it the work for one URL.
	maxEntry = 8 << 10
)

// pathKey hashes a path under a host. The empty path marks a host that has any.
func pathKey(host uint64, path []byte) uint64 { return xxh3.HashSeed(path, host) }

type siteMatch struct {
	entry   string
	hasPath bool
	tag     uint8
}

// find looks for an entry that covers a: its host or a parent domain, alone or
// with a path that a's starts with, on whole segments.
func (s *siteSet) find(a address) (siteMatch, bool) {
	if len(s.keys) == 0 {
		return siteMatch{}, false
	}
	for host, more := a.host(), true; more; _, host, more = bytes.Cut(host, []byte{'.'}) {
		if len(host) > maxHost {
			continue
		}
		key := xxh3.Hash(host)
		if tag, ok := s.lookup(key); ok {
			return siteMatch{entry: string(host), tag: tag}, true
		}
		if path, tag := s.findPath(key, a.rest()); path != nil {
			return siteMatch{entry: string(host) + string(path), hasPath: true, tag: tag}, true
		}
	}
	return siteMatch{}, false
}

func (s *siteSet) findPath(host uint64, rest []byte) (path []byte, tag uint8) {
	if s.maxPath == 0 {
		return nil, 0
	}
	if _, ok := s.lookup(pathKey(host, nil)); !ok {
		return nil, 0
	}
	for end := 1; end <= min(len(rest), s.maxPath); end++ {
		if end == len(rest) || endsHost(rest[end]) || rest[end] == '&' {
			if tag, ok := s.lookup(pathKey(host, rest[:end])); ok {
				return rest[:end], tag
			}
		}
	}
	return nil, 0
}

// lookup returns the least tag that hash was added with, so that the order of
// the files in an archive does not matter.
func (s *siteSet) lookup(hash uint64) (tag uint8, found bool) {
	bucket := hash >> s.shift
	tag = tagMask
	for _, key := range s.keys[s.starts[bucket]:s.starts[bucket+1]] {
		if key^hash <= tagMask {
			tag, found = min(tag, uint8(key)), true
		}
	}
	return tag, found
}

// A siteBuilder gathers keys in chunks: one growing slice would leave several
// times its size in garbage.
type siteBuilder struct {
	chunks  [][]uint64
	entries int
	maxPath int
	marked  uint64 // the host whose path came last
	scratch []byte
}

func (b *siteBuilder) add(a address, tag uint8) {
	b.entries++
	key := xxh3.Hash(a.host())
	if path := bytes.TrimRight(a.rest(), "/"); len(path) > 0 {
		if b.marked != key {
			b.marked = key
			b.push(pathKey(key, nil), 0)
		}
		b.maxPath = max(b.maxPath, len(path))
		key = pathKey(key, path)
	}
	b.push(key, tag)
}

func (b *siteBuilder) push(hash uint64, tag uint8) {
	last := len(b.chunks) - 1
	if last < 0 || len(b.chunks[last]) == cap(b.chunks[last]) {
		b.chunks = append(b.chunks, make([]uint64, 0, 64<<min(last+1, 10)))
		last++
	}
	b.chunks[last] = append(b.chunks[last], hash&^tagMask|uint64(tag))
}

// build sorts the keys into their buckets, by counting.
func (b *siteBuilder) build() siteSet {
	width := bits.Len(uint(b.entries / 8))
	s := siteSet{starts: make([]uint32, 1<<width+1), shift: 64 - width, maxPath: b.maxPath}
	for _, chunk := range b.chunks {
		for _, key := range chunk {
			s.starts[key>>s.shift]++
		}
	}
	var total uint32
	for i, n := range s.starts {
		total += n
		s.starts[i] = total // the bucket's end, until it is filled from the back
	}
	s.keys = make([]uint64, total)
	for _, chunk := range b.chunks {
		for _, key := range chunk {
			s.starts[key>>s.shift]--
			s.keys[s.starts[key>>s.shift]] = key
		}
	}
	return s
}

// sitesOf makes a set of entries given as settings.
func sitesOf(entries []string) (siteSet, error) {
	var b siteBuilder
	for _, entry := range entries {
		if err := b.addLine([]byte(entry), 0); err != nil {
			return siteSet{}, err
		}
	}
	return b.build(), nil
}
