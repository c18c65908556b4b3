package remote

import (
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"strings"
)

// Config says how remote inputs are reached. Start from [Default].
type Config struct {
	// BaseURL may hold credentials, so JSON leaves it out.
	BaseURL          string  `toml:"base_url" json:"-" comment:"The URL or folder under which the files of a warc.paths.gz listing lie."`
	Retries          int     `toml:"retries" json:"retries" comment:"How often in a row a request may be repeated without bringing a new byte."`
	FirstWaitSeconds float64 `toml:"first_wait_seconds" json:"first_wait_seconds" comment:"The wait before the first repeat. It doubles each time."`
	MaxWaitSeconds   float64 `toml:"max_wait_seconds" json:"max_wait_seconds" comment:"The longest wait between repeats."`
	StallSeconds     float64 `toml:"stall_seconds" json:"stall_seconds" comment:"A connection that is silent for this long is dropped and made again."`
	MaxConnections   int     `toml:"max_connections" json:"max_connections,omitempty" comment:"How many files a job reads from one server at once. 0: 10 from Common Crawl's, and no limit for others."`
	S3Anonymous      bool    `toml:"s3_anonymous" json:"s3_anonymous" comment:"Read public S3 buckets without credentials."`
	CacheDir         string  `toml:"cache_dir" json:"cache_dir" comment:"Where downloads are kept. Empty: refinedweb in the user's cache folder."`

	Token     Secret `toml:"token" json:"-" comment:"A bearer token. It is sent to token_host alone, and never written anywhere."`
	TokenEnv  string `toml:"token_env" json:"-" comment:"The environment variable that holds the token, such as HF_TOKEN, in place of token."`
	TokenHost string `toml:"token_host" json:"-" comment:"The host that gets the token, such as huggingface.co."`

	// Log, if it is not nil, is told why a read is waiting.
	Log *slog.Logger `toml:"-" json:"-"`
}

const (
	commonCrawlURL = "https://data.commoncrawl.org/"
	// commonCrawlConnections is what its own downloader, cc-downloader, advises.
	commonCrawlConnections = 10
)

// Default returns settings that outlast about seven minutes of a busy server,
// with Common Crawl's server for listings.
func Default() Config {
	return Config{
		BaseURL:          commonCrawlURL,
		Retries:          12,
		FirstWaitSeconds: 1,
		MaxWaitSeconds:   60,
		StallSeconds:     60,
	}
}

// Validate reports every setting that is out of range.
func (c Config) Validate() error {
	var errs []error
	checkSeconds := func(key string, value float64) {
		if !(value > 0 && value <= 86400) {
			errs = append(errs, fmt.Errorf("%s is %v: it must be above 0 and at most 86400", key, value))
		}
	}
	checkSeconds("first_wait_seconds", c.FirstWaitSeconds)
	checkSeconds("max_wait_seconds", c.MaxWaitSeconds)
	checkSeconds("stall_seconds", c.StallSeconds)
	if c.Retries < 0 {
		errs = append(errs, fmt.Errorf("retries is %d: it must be 0 or more", c.Retries))
	}
	if c.MaxConnections < 0 {
		errs = append(errs, fmt.Errorf("max_connections is %d: it must be 0 or more", c.MaxConnections))
	}
	if isURL(c.BaseURL) {
		if _, err := c.client().locate(c.BaseURL); err != nil {
			errs = append(errs, fmt.Errorf("base_url: %w", err))
		}
	}
	return errors.Join(append(errs, c.validateToken())...)
}

// ConnectionLimit returns how many files a job should read at once from the
// server of the named input, or 0 for no limit.
func (c Config) ConnectionLimit(name string) int {
	switch {
	case !isURL(name):
		return 0
	case c.MaxConnections == 0 && IsCommonCrawl(name) && schemeOf(name) != "s3":
		return commonCrawlConnections
	}
	return c.MaxConnections
}

// IsCommonCrawl reports whether name is on Common Crawl's own server or in its bucket.
func IsCommonCrawl(name string) bool {
	u, err := url.Parse(redactURL(name))
	if err != nil {
		return false
	}
	host := strings.ToLower(u.Hostname())
	return host == "data.commoncrawl.org" || u.Scheme == "s3" && host == "commoncrawl"
}
