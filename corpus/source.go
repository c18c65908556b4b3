package corpus

import (
	"errors"
	"fmt"
	"iter"

	"github.com/refinedweb-go/refinedweb"
)

// Read returns a source of the documents in paths, which [Expand] lists when a
// run starts, with the [Default] settings.
func Read(paths ...string) refinedweb.Source {
	return func(run *refinedweb.Run) iter.Seq[refinedweb.Document] {
		inputs, err := Expand(paths...)
		if err != nil {
			run.Fail(err)
		}
		return Default().Source(inputs...)(run)
	}
}

// Source returns a source of the documents in inputs, in order.
func (c Config) Source(inputs ...Input) refinedweb.Source {
	return func(run *refinedweb.Run) iter.Seq[refinedweb.Document] {
		return func(yield func(refinedweb.Document) bool) {
			if err := c.Validate(); err != nil {
				run.Fail(err)
			}
			for _, input := range inputs {
				if run.Err() != nil {
					return
				}
				err := c.read(run, input, yield)
				if errors.Is(err, errStopped) {
					return
				}
				if err != nil {
					run.Fail(fmt.Errorf("%s: %w", input.Name, err))
				}
			}
		}
	}
}

func (c Config) read(run *refinedweb.Run, input Input, yield func(refinedweb.Document) bool) error {
	if err := run.CheckInput(input.Name); err != nil {
		return err
	}
	f := &File{Name: input.Name, Config: c, ctx: run.Context(), tempDir: run.TempDir(), run: run, yield: yield}
	err := f.open(input)
	if errors.Is(err, ErrMissing) {
		return f.Damaged(err)
	}
	if err != nil {
		return err
	}
	defer f.close()
	codec, err := f.detect()
	if codec == nil {
		return err
	}
	if err := codec.linked(); err != nil {
		return err
	}
	return f.judge(codec.Read(f))
}
