// Package card writes a dataset card: a README.md that tells people what a
// folder holds, and Hugging Face's datasets library which files are its data.
//
// The card may be published, so it names nothing outside the folder.
package card

import (
	"bytes"
	"encoding/json"
	"fmt"
	"iter"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/refinedweb-go/refinedweb"
	"github.com/refinedweb-go/refinedweb/corpus"
	"github.com/refinedweb-go/refinedweb/internal/display"
)

// A Card is what there is to say of a job's output.
type Card struct {
	Release string
	Inputs  int
	Report  *refinedweb.Report
	Files   []File
	// SplitBy is the field whose values name the top folders, if any.
	SplitBy string
	// Splits says that top folders, where all files have one, are splits such as train.
	Splits    bool
	HasConfig bool
	// Contents is what a stage that wrote the files says of them, in Markdown.
	Contents string
	// Columns are those that the stages add.
	Columns []refinedweb.Column
	// Read yields the records of one of the files, with every value among the fields.
	Read func(name string) iter.Seq[refinedweb.Document]
}

// A File is one under the folder data.
type File struct {
	Name  string
	Empty bool
	Moved bool // away, so it cannot be sampled
}

// A subset is what the library calls a configuration: the files of each split.
type subset struct {
	name     string
	splits   map[string][]File
	features string // YAML, or ""
}

// maxFolders is how many values get a subset each. The library reads them all
// before it loads any, and can load any folder by data_dir.
const maxFolders = 1000

// Markdown returns the card.
func (c Card) Markdown() []byte {
	var out bytes.Buffer
	subsets := c.subsets()
	c.writeHeader(&out, subsets)
	fmt.Fprintf(&out, "\n# Text refined by refinedweb\n\nThis dataset is %s under `data/`, made from %s by release %s of refinedweb.\n",
		display.Plural(int64(len(c.Files)), "file"), display.Plural(int64(c.Inputs), "input file"), escape(c.Release))
	if c.Report.Written() == 0 {
		out.WriteString("It has no documents, so there is nothing to load.\n")
	}
	if c.SplitBy != "" {
		fmt.Fprintf(&out, "Each value of the field %s has a folder of its own there.\n", escape(c.SplitBy))
	}
	if c.Contents != "" {
		fmt.Fprintf(&out, "\n%s", c.Contents)
	}
	if len(subsets) > 0 {
		c.writeUsage(&out, subsets)
	}
	c.writeMethod(&out)
	return out.Bytes()
}

// subsets returns those that have documents. The library loads one format at a
// time and would pass over the others in silence, so each format gets its own.
func (c Card) subsets() []subset {
	byFormat := map[string][]File{}
	hasDocuments := map[string]bool{}
	for _, file := range c.Files {
		if format, ok := corpus.FormatOf(file.Name); ok {
			name, _, _ := strings.Cut(string(format), ".") // without the compression
			byFormat[name] = append(byFormat[name], file)
			hasDocuments[name] = hasDocuments[name] || !file.Empty
		}
	}
	maps.DeleteFunc(byFormat, func(format string, _ []File) bool { return !hasDocuments[format] })

	var subsets []subset
	for _, format := range slices.Sorted(maps.Keys(byFormat)) {
		files := byFormat[format]
		whole := subset{format, map[string][]File{"train": files}, c.features(files)}
		folders := byFolder(files)
		if c.Splits && folders[""] == nil {
			whole.splits = folders
		}
		if len(byFormat) > 1 {
			subsets = append(subsets, whole)
			continue
		}
		whole.name = "default"
		subsets = append(subsets, whole)
		if c.SplitBy == "" || len(folders) > maxFolders {
			continue
		}
		for _, folder := range slices.Sorted(maps.Keys(folders)) {
			name := folder
			if name == whole.name {
				name += "_" // no folder's name ends so
			}
			subsets = append(subsets, subset{name, map[string][]File{"train": folders[folder]}, whole.features})
		}
	}
	return subsets
}

// byFolder sorts files by their top folder, which is "" for those without.
func byFolder(files []File) map[string][]File {
	folders := map[string][]File{}
	for _, file := range files {
		folder, _, nested := strings.Cut(file.Name, "/")
		if !nested {
			folder = ""
		}
		folders[folder] = append(folders[folder], file)
	}
	return folders
}

// writeHeader writes the YAML that the library reads.
func (c Card) writeHeader(out *bytes.Buffer, subsets []subset) {
	out.WriteString("---\nconfigs:\n")
	if len(subsets) == 0 { // or it would look for data among the reports
		out.WriteString("- config_name: default\n  data_files: \"data/**\"\n")
	}
	inFolder := map[string]int{}
	for _, file := range c.Files {
		inFolder[path.Dir(file.Name)]++
	}
	for i, s := range subsets {
		fmt.Fprintf(out, "- config_name: %s\n", quote(s.name))
		switch {
		case s.features == "":
		case i > 0 && s.features == subsets[0].features:
			out.WriteString("  features: *features0\n")
		default:
			fmt.Fprintf(out, "  features: &features%d %s\n", i, s.features)
		}
		out.WriteString("  data_files:\n")
		for _, split := range slices.Sorted(maps.Keys(s.splits)) {
			found := patterns(s.splits[split], inFolder)
			if found == nil {
				continue
			}
			fmt.Fprintf(out, "  - split: %s\n    path:\n", quote(split))
			for _, pattern := range found {
				fmt.Fprintf(out, "    - %s\n", quote(pattern))
			}
		}
	}
	out.WriteString("---\n")
}

var wildcards = regexp.MustCompile(`[*?[]`)

// patterns returns globs for those of the files that have documents, since the
// library fails on an empty one. A folder that holds no others takes one glob.
func patterns(files []File, inFolder map[string]int) (globs []string) {
	// A wildcard matches no hidden file, nor the files of a folder like __pycache__.
	isPlain := func(file File) bool { return !file.Empty && !strings.HasPrefix(path.Base(file.Name), ".") }
	wanted := map[string]int{}
	for _, file := range files {
		if isPlain(file) {
			wanted[path.Dir(file.Name)]++
		}
	}
	taken := map[string]bool{}
	for _, file := range files {
		folder := path.Dir(file.Name)
		switch {
		case file.Empty || taken[folder]:
		case wanted[folder] == inFolder[folder]:
			taken[folder] = true
			globs = append(globs, path.Join("data", wildcards.ReplaceAllString(folder, "[$0]"), "*"))
		default:
			globs = append(globs, "data/"+wildcards.ReplaceAllString(file.Name, "[$0]"))
		}
	}
	return globs
}

// quote returns a string as both YAML and Python read it: JSON's, with the
// characters escaped that YAML does not take as they are.
func quote(text string) string {
	quoted, _ := json.Marshal(text) // a string always encodes
	return unprintable.ReplaceAllStringFunc(string(quoted), func(char string) string {
		return fmt.Sprintf(`\u%04x`, []rune(char)[0])
	})
}

var unprintable = regexp.MustCompile(`[\x{7f}-\x{9f}\x{feff}\x{fffe}\x{ffff}]`)

func (c Card) writeUsage(out *bytes.Buffer, subsets []subset) {
	out.WriteString("\n```python\nfrom datasets import load_dataset\n\n")
	if subsets[0].name == "default" {
		out.WriteString("everything = load_dataset(\"path/to/this/folder\")\n")
		subsets = subsets[1:]
	}
	if len(subsets) > 0 {
		fmt.Fprintf(out, "subset = load_dataset(\"path/to/this/folder\", %s)\n", quote(subsets[0].name))
	}
	out.WriteString("```\n")
}

func (c Card) writeMethod(out *bytes.Buffer) {
	out.WriteString("\n## How it was made\n\nThe documents passed these stages in turn.\n\n" +
		"| Stage | Documents in | Documents out | Size out |\n|---|--:|--:|--:|\n")
	for _, stage := range c.Report.Stages {
		fmt.Fprintf(out, "| %s | %s | %s | %s |\n",
			escape(stage.Name), display.Count(stage.DocsIn), display.Count(stage.DocsOut), display.Bytes(stage.BytesOut))
	}
	out.WriteString("\n[report.html](report.html) shows what each stage removed, and why.\n")
	if c.HasConfig {
		out.WriteString("[config.toml](config.toml) has every setting.\n")
	}
	if damaged := int64(len(c.Report.Damaged)); damaged > 0 {
		fmt.Fprintf(out, "Damage in %s was skipped.\n", display.Plural(damaged, "input file"))
	}
	out.WriteString("The texts belong to their authors, and this card grants no licence to them.\n")
}

var (
	lineBreaks = regexp.MustCompile(`\s`)
	markup     = regexp.MustCompile("[\\\\`*_\\[\\]<>&|~$!:@#]")
)

// escape makes text show in Markdown as it is, within one line.
func escape(text string) string {
	return markup.ReplaceAllString(lineBreaks.ReplaceAllString(display.Safe(text), " "), `\$0`)
}
