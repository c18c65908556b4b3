package extract_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/refinedweb-go/refinedweb/extract"
)

func init() {
	extract.Register(extract.Engine{Name: "moody", Content: func(page extract.Page) ([]byte, error) {
		switch string(page.HTML) {
		case "panic":
			panic("out of sorts")
		case "fail":
			return nil, errors.New("out of sorts")
		case "refuse":
			return nil, &extract.PageError{Reason: "paywall", Err: errors.New("out of sorts")}
		}
		return fmt.Appendf(nil, `<nav>%s</nav><div id="comments">%s %t</div>`, page.HTML, strings.ToUpper(page.URL), page.FavorPrecision), nil
	}})
}

func TestEngineGetsDecodedPageAndAllItReturnsIsKept(t *testing.T) {
	config := extract.Default()
	config.Engine = "moody"
	config.FavorPrecision = true
	got, err := config.Text([]byte("caf\xe9"), "text/html; charset=latin1", "here")
	if want := "café\nHERE true"; got != want || err != nil {
		t.Errorf("got %q, %v, want %q", got, err, want)
	}
}

func TestEngineFailureRefusesOnePage(t *testing.T) {
	config := extract.Default()
	config.Engine = "moody"
	for page, reason := range map[string]string{"panic": "extractor_panic", "fail": "extractor_error", "refuse": "paywall"} {
		_, err := config.Text([]byte(page), "", "here")
		refused, ok := errors.AsType[*extract.PageError](err)
		if !ok || refused.Reason != reason || refused.URL != "here" || !strings.Contains(err.Error(), "out of sorts") {
			t.Errorf("%s: got %v, want a refusal as %s", page, err, reason)
		}
	}
}

func TestUnlinkedEngineNamesItsImport(t *testing.T) {
	config := extract.Default()
	config.Engine = extract.Trafilatura
	const want = `import _ "github.com/refinedweb-go/refinedweb/extract/trafilatura"`
	if err := config.Validate(); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want an error with %s", err, want)
	}
}

func TestRegisterRefusesATakenName(t *testing.T) {
	defer func() {
		if recover() == nil {
			t.Error("a second engine took the name fast")
		}
	}()
	extract.Register(extract.Engine{Name: extract.Fast, Content: func(extract.Page) ([]byte, error) { return nil, nil }})
}
