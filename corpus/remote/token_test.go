package remote

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"

	"github.com/refinedweb-go/refinedweb/internal/dev/httpscript"
)

func TestTokenGoesToItsHostAlone(t *testing.T) {
	other := httpscript.Serve(t, httpscript.File(content, `"v1"`))
	own := httpscript.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer SECRET" {
			httpscript.Status(http.StatusUnauthorized)(w, r)
			return
		}
		http.Redirect(w, r, other.URL, http.StatusFound)
	})
	t.Setenv("TEST_TOKEN", "SECRET\n")
	for _, set := range []func(*Config){
		func(c *Config) { c.Token, c.TokenHost = NewSecret("SECRET"), own.URL },
		func(c *Config) { c.TokenEnv, c.TokenHost = "TEST_TOKEN", strings.TrimPrefix(own.URL, "http://") },
	} {
		c := quick()
		set(&c)
		for _, input := range expand(t, c, own.URL+"/a", other.URL+"/b") {
			wantContent(t, input, content)
		}
	}
	for _, r := range other.Seen() {
		if sent := r.Header.Get("Authorization"); sent != "" {
			t.Errorf("another server got %q", sent)
		}
	}
	if _, err := quick().Expand(t.Context(), own.URL); !strings.Contains(fmt.Sprint(err), "token") {
		t.Errorf("without the token: %v", err)
	}
}

func TestWhichURLsGetTheToken(t *testing.T) {
	transport := bearerTransport{origin: Config{TokenHost: "hub.test"}.tokenOrigin()}
	for address, want := range map[string]bool{
		"https://hub.test/a": true, "https://HUB.test:443/a": true,
		"http://hub.test/a": false, "https://cdn.hub.test/a": false, "https://hub.test:8443/a": false, "https://hub.test@other.test/": false,
	} {
		if u, _ := url.Parse(address); transport.owns(u) != want {
			t.Errorf("%s: want %v", address, want)
		}
	}
	c := Default()
	c.Token = NewSecret("SECRET")
	c.BaseURL = "https://mirror.test/" // which may stand in for the token's own server
	if err := c.Validate(); !strings.Contains(fmt.Sprint(err), "token_host") {
		t.Errorf("a token without a host gave %v", err)
	}
}

func TestTokenIsNeverWritten(t *testing.T) {
	var c Config
	if err := toml.Unmarshal([]byte(`token = "SECRET"`), &c); err != nil || c.token() != "SECRET" {
		t.Fatal(err)
	}
	asTOML, _ := toml.Marshal(c)
	asJSON, _ := json.Marshal(c)
	if shown := fmt.Sprintf("%s %s %v %#v", asTOML, asJSON, c, c); strings.Contains(shown, "SECRET") {
		t.Error(shown)
	}
}
