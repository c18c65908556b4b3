package extract

import (
	"errors"
	"slices"
	"strings"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/extract/internal/meta"
	"github.com/refinedweb-go/refinedweb/internal/fingerprint"
	"github.com/refinedweb-go/refinedweb/internal/text/htmltext"
)

// The ways in which a page opts out of being used to train a model.
const (
	// NoAI is the directive "noai", in X-Robots-Tag or a <meta> for robots.
	NoAI = "noai"
	// TDM is a reservation of text and data mining: "tdm-reservation" is 1, in
	// the header or a <meta>.
	TDM = "tdm"
)

// Metadata is what a page declares about itself. What it does not is empty.
type Metadata struct {
	Title     string
	Published string   // the day, as "2006-01-02"
	License   string   // its address
	OptOuts   []string // NoAI, TDM or both, in that order
}

// ReadMetadata returns what page declares, in its markup or its header. url is
// its address, against which a link to a licence is resolved; it may be empty.
func ReadMetadata(page *refinedweb.Page, url string) Metadata {
	declared := readDeclarations(page)
	return Metadata{
		Title:     declared.Title(),
		Published: declared.Published(),
		License:   declared.License(url),
		OptOuts:   optOuts(declared),
	}
}

func readDeclarations(page *refinedweb.Page) *meta.Declarations {
	body, err := htmltext.Decode(page.Body, page.ContentType)
	if err != nil {
		body = page.Body // an opt-out is ASCII, and must not be lost
	}
	return meta.Read(body, page.Header)
}

func optOuts(declared *meta.Declarations) []string {
	var found []string
	if declared.NoAI() {
		found = append(found, NoAI)
	}
	if declared.ReservesMining() {
		found = append(found, TDM)
	}
	return found
}

const optOutField = "opt_out"

// metadataColumns are all strings, and never null, so that readers of JSON
// infer the same types from every shard.
var metadataColumns = []refinedweb.Column{
	{Name: "title", Kind: refinedweb.KindString},
	{Name: "published", Kind: refinedweb.KindString},
	{Name: "license", Kind: refinedweb.KindString},
	{Name: optOutField, Kind: refinedweb.KindString},
}

// addMetadata gives doc the metadataColumns. A document that is text already
// keeps those that it has.
func addMetadata(doc *refinedweb.Document) {
	var m Metadata
	if doc.Page != nil {
		m = ReadMetadata(doc.Page, doc.URL)
	}
	for i, value := range []string{m.Title, m.Published, m.License, strings.Join(m.OptOuts, ",")} {
		name := metadataColumns[i].Name
		if _, has := doc.Fields.Get(name); !has || doc.Page != nil {
			doc.Fields.SetText(name, value)
		}
	}
}

// OptOut drops the pages whose owners ask that they not be used to train
// models. Start from [DefaultOptOut].
type OptOut struct {
	NoAI bool `toml:"noai" json:"noai" comment:"Drop a page that says noai to robots, in its header or a meta element."`
	TDM  bool `toml:"tdm" json:"tdm" comment:"Drop a page that reserves text and data mining, in its header or a meta element."`
}

// DefaultOptOut honours every opt-out.
func DefaultOptOut() OptOut { return OptOut{NoAI: true, TDM: true} }

// Validate reports settings that would drop nothing.
func (o OptOut) Validate() error {
	if !o.NoAI && !o.TDM {
		return errors.New("noai and tdm are both false, so no opt-out would be honoured")
	}
	return nil
}

// Check returns the opt-out for which page is dropped, [NoAI] or [TDM], or "" to keep it.
func (o OptOut) Check(page *refinedweb.Page) string { return o.reason(optOuts(readDeclarations(page))) }

func (o OptOut) reason(optOuts []string) string {
	switch {
	case o.NoAI && slices.Contains(optOuts, NoAI):
		return NoAI
	case o.TDM && slices.Contains(optOuts, TDM):
		return TDM
	}
	return ""
}

// Stage returns the stage "optout", which goes before "extract". A document
// that is text already is judged by the field opt_out that [Config.Metadata]
// gave it. Without that, it passes, and the report says so.
func (o OptOut) Stage() refinedweb.Stage {
	const (
		name      = "optout"
		unchecked = "unchecked"
	)
	if err := o.Validate(); err != nil {
		return refinedweb.Invalid(name, err)
	}
	step := refinedweb.Step(name, fingerprint.Of(o), func(doc *refinedweb.Document, notes *refinedweb.Notes) error {
		var reason string
		switch _, hasField := doc.Fields.Get(optOutField); {
		case doc.Page != nil:
			reason = o.Check(doc.Page)
		case hasField:
			reason = o.reason(strings.Split(doc.Fields.Text(optOutField), ","))
		default:
			notes.Count(unchecked, 1)
		}
		if reason != "" {
			return refinedweb.Drop(reason)
		}
		return nil
	})
	return refinedweb.With(step, func(info *refinedweb.Info) {
		info.Advice = func(report *refinedweb.StageReport) []string {
			if report.Notes == nil || report.Notes.Counts[unchecked] == 0 {
				return nil
			}
			return []string{"Some documents were text already and had no opt_out field, so their opt-outs could not be checked. " +
				"Run this stage on WARC files, or extract with --metadata."}
		}
	})
}
