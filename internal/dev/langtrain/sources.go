package main

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/klauspost/compress/zstd"
)

// source is a set of files in the training folder.
type source struct {
	pattern string
	kind    kind
	locale  string // if empty, each file's name tells it
	lines   func([]byte) ([]string, error)
}

var sources = []source{
	{"commonvoice/*.txt", prose, "", plainLines},
	{"storybooks/*.txt", prose, "", plainLines},
	{"web/*.jsonl.zst", web, english, shardLines},
	{"words/*.txt", wordList, "", plainLines},
	{"debian/usr/share/mediawiki/languages/i18n/*.json", messages, "", mediaWikiLines},
	{"debian/usr/share/mediawiki/includes/installer/i18n/*.json", messages, "", mediaWikiLines},
	{"debian/usr/share/mediawiki/extensions-core/*/i18n/*.json", messages, "", mediaWikiLines},
	{"debian/usr/lib/firefox-esr/browser/extensions/*.xpi", messages, "", firefoxLines},
	{"debian/usr/share/wordnet/data.*", prose, english, wordNetLines},
	{"debian/usr/share/doc/python3.11-doc/html/_sources/*/*.txt", manuals, english, plainLines},
}

var localeOfFile = regexp.MustCompile(`^(?:langpack-)?([^.@]*)`)

func (s source) readInto(lib *library, dir fs.FS) error {
	names, err := fs.Glob(dir, s.pattern)
	if err != nil || len(names) == 0 {
		return errors.Join(err, fs.ErrNotExist)
	}
	for _, name := range names {
		data, err := fs.ReadFile(dir, name)
		if err != nil {
			return err
		}
		lines, err := s.lines(data)
		if err != nil {
			return fmt.Errorf("%s: %w", path.Base(name), err)
		}
		locale := s.locale
		if locale == "" {
			locale = localeOfFile.FindStringSubmatch(path.Base(name))[1]
		}
		lib.add(locale, s.kind, lines)
	}
	return nil
}

func plainLines(data []byte) ([]string, error) { return strings.Split(string(data), "\n"), nil }

func shardLines(data []byte) ([]string, error) {
	r, err := zstd.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	defer r.Close()
	var lines []string
	for docs := json.NewDecoder(r); docs.More(); {
		var doc struct{ Text string }
		if err := docs.Decode(&doc); err != nil {
			return nil, err
		}
		lines = append(lines, strings.Split(doc.Text, "\n")...)
	}
	return lines, nil
}

// wordNetLines returns the definitions and their examples.
func wordNetLines(data []byte) ([]string, error) {
	var lines []string
	for line := range strings.Lines(string(data)) {
		if _, gloss, ok := strings.Cut(line, " | "); ok {
			lines = append(lines, gloss)
		}
	}
	return lines, nil
}

// markup matches tags, placeholders, link targets and addresses in messages.
var markup = regexp.MustCompile(`<[^>]*>|\{\{[^|}]*|\{[^{}]*\}|\[\[[^\]|]*\||https?://\S*|&#?\w+;|[$%][\d$]*[Ss]?|\\\w|''+|[\[\]{}|*#=]`)

func mediaWikiLines(data []byte) ([]string, error) {
	var byKey map[string]json.RawMessage
	if err := json.Unmarshal(data, &byKey); err != nil {
		return nil, err
	}
	var lines []string
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		var message string
		if json.Unmarshal(byKey[key], &message) == nil { // the credits are an object
			lines = append(lines, markup.ReplaceAllString(message, " "))
		}
	}
	return lines, nil
}

// firefoxLines returns the values of "key = value" lines in a language pack.
func firefoxLines(data []byte) ([]string, error) {
	pack, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, err
	}
	var lines []string
	for _, file := range pack.File {
		if path.Ext(file.Name) != ".ftl" || strings.Contains(file.Name, "devtools") {
			continue
		}
		text, err := fs.ReadFile(pack, file.Name)
		if err != nil {
			return nil, err
		}
		for line := range strings.Lines(string(text)) {
			key, value, _ := strings.Cut(line, " = ")
			if len(value) > 12 && !strings.HasPrefix(key, "#") && !strings.Contains(value, "->") {
				lines = append(lines, markup.ReplaceAllString(value, " "))
			}
		}
	}
	return lines, nil
}
