package minhash

import (
	"sync"

	"github.com/RoaringBitmap/roaring/v2"
)

// An Index finds, among the texts added so far, those that share a band with a
// given one and pass verification. It lives in memory, at 30 to 40 bytes for each
// band of each text, and does not keep the texts. It is safe for concurrent use.
type Index struct {
	config Config

	mu    sync.RWMutex
	bands []band
	bits  []byte // of each text, if matches are verified
}

// A band chains the texts that have the same key. It holds their numbers plus
// one, so that zero means none.
type band struct {
	last     map[uint64]uint32
	previous []uint32
}

// NewIndex returns an empty index, or the error of [Config.Validate].
func NewIndex(config Config) (*Index, error) {
	if err := config.Validate(); err != nil {
		return nil, err
	}
	x := &Index{config: config, bands: make([]band, config.Bands)}
	for i := range x.bands {
		x.bands[i].last = map[uint64]uint32{}
	}
	return x, nil
}

func (x *Index) hash(text string) hashes {
	return x.config.hash(text, wanted{bits: x.config.verifies(), joinedKeys: x.config.verifies()})
}

// Add adds a text and returns its number. Numbers count up from 0.
func (x *Index) Add(text string) int {
	h := x.hash(text)
	x.mu.Lock()
	defer x.mu.Unlock()
	number := len(x.bands[0].previous)
	for i, key := range h.keys {
		b := &x.bands[i]
		b.previous = append(b.previous, b.last[key])
		b.last[key] = uint32(number + 1)
	}
	x.bits = append(x.bits, h.bits...)
	return number
}

// Query returns the numbers of the texts that match text, in rising order.
func (x *Index) Query(text string) []int {
	h := x.hash(text)
	candidates := roaring.New()
	x.mu.RLock()
	defer x.mu.RUnlock()
	for i, key := range h.keys {
		for n := x.bands[i].last[key]; n > 0; n = x.bands[i].previous[n-1] {
			candidates.Add(n - 1)
		}
	}
	var matches []int
	for n := range roaring.Values(candidates) {
		if !x.config.verifies() || agreement(h.bits, x.bits[int(n)*bitsSize:]) >= minAgreement(x.config.Verify) {
			matches = append(matches, int(n))
		}
	}
	return matches
}
