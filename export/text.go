package export

import (
	"slices"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/corpus"
	"github.com/refinedweb-go/refinedweb/phase"
	"github.com/refinedweb-go/refinedweb/sample"
	"github.com/refinedweb-go/refinedweb/tokenizer"
)

// textField is the name that the text gets when the inputs disagree on it.
const textField = "text"

// A textFormat writes whole documents. A record's tag is the name of its text field.
type textFormat struct {
	format    corpus.Format
	tokenizer *tokenizer.Tokenizer
}

func (f textFormat) Pack(doc refinedweb.Document, _ *refinedweb.Notes) (sample.Record, error) {
	const punctuation = len(`"":,`)
	size, name := len(doc.Text), textField
	for _, field := range doc.Fields {
		size += len(field.Name) + len(field.Value) + punctuation
		if field.IsText() {
			name = field.Name
		}
	}
	return sample.Record{
		Data:   phase.AppendDocument(make([]byte, 0, size+len(doc.Origin.File)+len(doc.Schema)+2*len(doc.URL)), doc),
		Tokens: int64(f.tokenizer.Count(doc.Text)),
		Bytes:  int64(size),
		Tags:   []string{name},
	}, nil
}

func (f textFormat) Create(t *phase.Task, name string, tags []string) (sample.Shard, error) {
	return textShard{corpus.Create(t.Output(name + "." + string(f.format))), len(tags) > 1}, nil
}

type textShard struct {
	refinedweb.Sink
	rename bool // whether the text goes under textField
}

func (s textShard) Write(record []byte) error {
	doc, err := phase.DecodeDocument(record)
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(doc.Fields, refinedweb.Field.IsText); s.rename && i >= 0 && doc.Fields[i].Name != textField {
		// A field that already has the name takes the text's in exchange.
		if other := slices.IndexFunc(doc.Fields, func(f refinedweb.Field) bool { return f.Name == textField }); other >= 0 {
			doc.Fields[other].Name = doc.Fields[i].Name
		}
		doc.Fields[i] = refinedweb.TextField(textField)
		doc.Schema = "" // it has the old name
	}
	return s.Sink.Write(doc)
}
