// Package urlfilter drops documents by their URL, before any page is parsed.
//
// Three kinds of rule apply: a blocklist of domains, a list of curated sources
// that dataset builders add by other means, and words and stems that mark adult sites.
// All of them ignore letter case and see through percent-encoding.
package urlfilter

import (
	"fmt"
	"slices"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/internal/fingerprint"
)

const stageName = "url"

// Config holds the URL rules. The zero value passes every URL.
type Config struct {
	Blocklist   string   `toml:"blocklist" json:"blocklist" comment:"A UT1 archive or folder, or a list of domains. Empty: none."`
	Categories  []string `toml:"categories" json:"categories" comment:"The categories of a UT1 blocklist to block."`
	Allow       []string `toml:"allow" json:"allow" comment:"Domains that neither the blocklist, the curated sources nor the host stems drop. Words still apply."`
	Curated     []string `toml:"curated" json:"curated" comment:"Domains left out so that you can mix them in yourself."`
	StrictWords []string `toml:"strict_words" json:"strict_words" comment:"Ban a URL anywhere in it, even inside a word or split by separators."`
	HardWords   []string `toml:"hard_words" json:"hard_words" comment:"One of these, as a whole word, bans a URL."`
	SoftWords   []string `toml:"soft_words" json:"soft_words" comment:"Several different ones of these, as whole words, ban a URL."`
	SoftLimit   int      `toml:"soft_limit" json:"soft_limit" comment:"How many different soft words ban a URL."`

	AllowMissingCategories bool `toml:"allow_missing_categories" json:"-" comment:"Take a UT1 blocklist that has no domains for some of the categories."`

	HostStems HostStems `toml:"host_stems" json:"host_stems,omitzero" comment:"Stems inside the run-together words of a host name. The paper has none."`
}

// Default returns the paper's categories and curated sources with our word
// lists. It names no blocklist, since UT1 is not ours to ship.
func Default() Config {
	return Config{
		Categories: []string{
			"adult", "phishing", "dating", "gambling", "filehosting",
			"ddos", "agressif", "chat", "mixed_adult", "arjel",
		},
		Curated: []string{
			"arxiv.org", "askubuntu.com", "stackoverflow.com", "stackapps.com",
			"stackexchange.com", "mathoverflow.net", "exporter.nih.gov", "ncbi.nlm.nih.gov",
			"github.com", "irclogs.ubuntu.com", "news.ycombinator.com", "courtlistener.com",
			"reddit.com", "statmt.org", "uspto.gov", "wikipedia.org",
		},
		StrictWords: defaultWords(strictWords),
		HardWords:   defaultWords(hardWords),
		SoftWords:   defaultWords(softWords),
		SoftLimit:   2,
		HostStems:   defaultHostStems(),
	}
}

// Validate reports the first impossible setting. It does not open the blocklist.
func (c Config) Validate() error {
	_, err := c.compile()
	return err
}

// Stage loads the blocklist and returns the stage "url". To learn what was
// loaded, or to share one copy between pipelines, use [Config.Load].
func (c Config) Stage() refinedweb.Stage {
	f, err := c.Load()
	if err != nil {
		return refinedweb.Invalid(stageName, err)
	}
	return f.Stage()
}

// Load reads the blocklist, if there is one, and prepares the rules.
func (c Config) Load() (*Filter, error) {
	f, err := c.compile()
	if err != nil {
		return nil, err
	}
	if c.Blocklist != "" {
		f.blocked, f.blocklist, err = loadBlocklist(c.Blocklist, c.Categories)
		if err == nil && len(f.blocklist.Missing) > 0 && !c.AllowMissingCategories {
			err = fmt.Errorf("it has no domains for the categories %v, whose sites would pass. Use a whole list, "+
				"or set allow_missing_categories = true in the table [url] of a config", f.blocklist.Missing)
		}
		if err != nil {
			return nil, fmt.Errorf("blocklist %s: %w", c.Blocklist, err)
		}
	}
	c.Blocklist = f.blocklist.SHA256 // moving the list changes no output
	if f.blocklist.Parts > 0 {
		c.Blocklist += " in parts" // an archive's hash does not say which of its files count
	}
	f.fingerprint = fingerprint.Of(c)
	return f, nil
}

func (c Config) compile() (f *Filter, err error) {
	if len(c.Categories) > maxCategories {
		return nil, fmt.Errorf("categories: has %d names, and may have at most %d", len(c.Categories), maxCategories)
	}
	f = new(Filter)
	if f.allowed, err = sitesOf(c.Allow); err != nil {
		return nil, fmt.Errorf("allow: %w", err)
	}
	if f.curated, err = sitesOf(c.Curated); err != nil {
		return nil, fmt.Errorf("curated: %w", err)
	}
	if f.words, err = compileWords(c); err != nil {
		return nil, err
	}
	if f.stems, err = compileStems(c.HostStems); err != nil {
		return nil, err
	}
	return f, nil
}

// A Filter is a loaded [Config]. It is safe for concurrent use.
type Filter struct {
	allowed, curated, blocked siteSet

	words       *wordRules
	stems       *stemRules
	blocklist   Blocklist
	fingerprint string
}

// A Verdict says why a URL is dropped. The zero Verdict keeps it.
type Verdict struct {
	// Reason is blocked_domain, blocked_url, curated_source, strict_word,
	// hard_word, soft_words or host_stem.
	Reason string
	// Match is the list entry or the words that were found.
	Match string
	// Category is the UT1 category of a blocklist entry.
	Category string
}

// Check judges one URL. The scheme may be missing, and no URL is too malformed.
func (f *Filter) Check(url string) Verdict {
	var scratch [512]byte
	addr := parseAddress(scratch[:0], url)
	_, allowed := f.allowed.find(addr)
	if !allowed {
		if m, ok := f.blocked.find(addr); ok {
			v := Verdict{Reason: "blocked_domain", Match: m.entry}
			if m.hasPath {
				v.Reason = "blocked_url"
			}
			if f.blocklist.Categories != nil {
				v.Category = f.blocked.tags[m.tag]
			}
			return v
		}
		if m, ok := f.curated.find(addr); ok {
			return Verdict{Reason: "curated_source", Match: m.entry}
		}
	}
	text := addr.readable()
	if v := f.words.check(text); v.Reason != "" || allowed {
		return v
	}
	if stem := f.stems.find(text[:len(text)-len(addr.rest())]); stem != "" {
		return Verdict{Reason: "host_stem", Match: stem}
	}
	return Verdict{}
}

// Blocklist describes the blocklist in use. It is zero when there is none.
func (f *Filter) Blocklist() Blocklist {
	b := f.blocklist
	b.Categories, b.Missing = slices.Clone(b.Categories), slices.Clone(b.Missing)
	return b
}

// Stage returns the stage "url". A document without a URL passes.
func (f *Filter) Stage() refinedweb.Stage {
	return refinedweb.Step(stageName, f.fingerprint, func(doc *refinedweb.Document, notes *refinedweb.Notes) error {
		if doc.URL == "" {
			notes.Count("without_url", 1)
			return nil
		}
		v := f.Check(doc.URL)
		if v.Category != "" {
			notes.Count("category_"+v.Category, 1)
		}
		if v.Reason != "" {
			return refinedweb.Drop(v.Reason)
		}
		return nil
	})
}
