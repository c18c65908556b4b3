package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/refinedweb-go/refinedweb/corpus/remote"
	"github.com/refinedweb-go/refinedweb/job"
	"github.com/refinedweb-go/refinedweb/mdr"
)

// configure returns the settings for a verb's job. The same command can mean
// other settings after an upgrade, so a job that another release began goes on
// under those that it saved, which the command line must agree with.
func (v verb) configure(ctx context.Context, s *settings, c *job.Command) (mdr.Config, error) {
	saved, err := job.ReadSaved(c.Output)
	if err != nil {
		return mdr.Config{}, err
	}
	upgraded := saved.Begun && saved.Config != "" && saved.Release != job.Release()
	if upgraded {
		s.saved = saved.Config
	}
	config, err := s.config(v)
	if err != nil {
		return config, err
	}
	if s.flags.Changed("text-field") {
		config.Read.TextField = c.Read.TextField
	}
	if s.flags.Changed("split-by") {
		config.SplitBy = c.SplitBy
	}
	layerRemote(s.flags, &config.Remote, &c.Remote)
	if v.prepare != nil {
		if err := v.prepare(c, &config); err != nil {
			return config, err
		}
	}
	isTask := s.flags.Changed("task")
	if upgraded {
		if !isTask {
			fmt.Fprintf(os.Stderr, "Release %s began this job, so it keeps the settings in its config.toml.\n", saved.Release)
		}
		return config, checkSaved(config, saved.Config, c.Output)
	}
	if config.URL.Blocklist != "" || !slices.Contains(config.Stages, "url") {
		return config, nil
	}
	// The default follows from where the job first read, which may since be a mirror.
	if saved.Begun || isTask {
		if before, err := mdr.ReadSaved(saved.Config); err == nil && before.URL.Blocklist == ut1 {
			config.URL.Blocklist = ut1
		}
	} else if readsCommonCrawl(ctx, c) {
		config.URL.Blocklist = ut1
	}
	return config, nil
}

// ut1 is the blocklist that is downloaded by its name.
const ut1 = "ut1"

// readsCommonCrawl reports whether the job fetches from Common Crawl's own server or bucket.
func readsCommonCrawl(ctx context.Context, c *job.Command) bool {
	for _, arg := range c.Inputs {
		if !remote.IsListing(arg) {
			if remote.IsCommonCrawl(arg) {
				return true
			}
			continue
		}
		listed, _ := c.Remote.Expand(ctx, arg) // the job reports what is wrong
		for _, file := range listed {
			if remote.IsCommonCrawl(file.Name) {
				return true
			}
		}
	}
	return false
}

// checkSaved fails if the command line has changed a job's saved settings.
func checkSaved(config mdr.Config, savedText, output string) error {
	saved, err := mdr.ReadSaved(savedText)
	if err != nil {
		return err
	}
	before, now := settingLines(saved), settingLines(config)
	var changes []string
	for _, line := range now {
		if !slices.Contains(before, line) {
			changes = append(changes, fmt.Sprintf("%.160s", line))
		}
	}
	if changes == nil {
		return nil
	}
	return fmt.Errorf("%s holds a job whose config.toml does not have these settings:\n  %s\nUndo the change to resume it, or name a new output folder",
		output, strings.Join(changes, "\n  "))
}

// settingLines returns each setting that affects the output, behind its table.
func settingLines(config mdr.Config) (lines []string) {
	text, _ := config.TOML() // it is written again, and checked, before the job starts
	table := ""
	for line := range strings.Lines(text) {
		switch line = strings.TrimSpace(line); {
		case strings.HasPrefix(line, "["):
			table = line + " "
		case line != "" && line[0] != '#' && table != "[remote] ":
			lines = append(lines, table+line)
		}
	}
	return lines
}
