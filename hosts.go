package refinedweb

import (
	"maps"
	"slices"
	"strings"

	"github.com/refinedweb-go/refinedweb/internal/display"
)

const (
	reportedHosts = 100
	maxHosts      = 4000 // that are counted at one time
)

// A hostCounter counts documents by host in bounded memory. When it is full it
// forgets the rarer half, so its counts are lower bounds.
type hostCounter map[string]*int64

func (c hostCounter) count(url string) {
	host := hostOf(url)
	if host == "" {
		return
	}
	if count := c[host]; count != nil {
		*count++
		return
	}
	if len(c) == maxHosts {
		c.forgetRare()
	}
	c[strings.Clone(host)] = new(int64(1)) // a clone, so as not to pin the record
}

func (c hostCounter) forgetRare() {
	counts := make([]int64, 0, len(c))
	for _, count := range c {
		counts = append(counts, *count)
	}
	slices.Sort(counts)
	median := counts[len(counts)/2]
	maps.DeleteFunc(c, func(_ string, count *int64) bool { return *count <= median })
}

// commonest returns what [Report.Domains] holds.
func (c hostCounter) commonest() map[string]int64 {
	counts := make(map[string]int64, len(c))
	for host, count := range c {
		counts[host] = *count
	}
	return commonest(counts, reportedHosts)
}

func commonest(counts map[string]int64, n int) map[string]int64 {
	kept := map[string]int64{}
	for _, key := range display.Commonest(counts, n) {
		kept[key] = counts[key]
	}
	return kept
}

// hostOf returns a URL's host and port in lower case, or "".
func hostOf(url string) string {
	const longest = 255
	_, host, _ := strings.Cut(url, "://")
	if end := strings.IndexAny(host, "/?#"); end >= 0 {
		host = host[:end]
	}
	host = host[strings.LastIndexByte(host, '@')+1:]
	if len(host) > longest {
		return ""
	}
	return strings.ToLower(host)
}
