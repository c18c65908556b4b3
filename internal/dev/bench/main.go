// Bench runs the benchmarks that have a target, and prints them as a table.
//
//	REFINEDWEB_DATA=... REFINEDWEB_CRAWL=... go run ./internal/dev/bench [PATTERN]
//
// A pattern picks rows by name. Rows whose data is missing are skipped.
package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const module = "github.com/refinedweb-go/refinedweb/"

// A row is one metric of one benchmark, and its target.
type row struct {
	what, pkg, benchmark, turns, metric string
	target                              float64
	atMost                              bool
}

var rows = []row{
	{"Whole recipe: times the CPU of gzip -dc", "internal/dev/bench", "RecipeOverGzip/all", "5x", "x-cpu", 0.9, true},
	{"The same on forums, a third of them Chinese", "internal/dev/bench", "RecipeOverGzip/forums", "5x", "x-cpu", 1, true},
	{"Whole recipe: times plain trafilatura's speed", "internal/dev/bench", "VersusRecipe/fast", "5x", "x-faster", 1 / 0.11, false},
	{"Fast extractor alone: the same", "extract", "VersusExtractFast", "3x", "x-faster", 24, false},
	{"Reading WARC: times the speed of gzip -dc", "corpus", "VersusGzip", "5x", "x-faster", 4, false},
	{"Writing gzip: times the speed of klauspost/compress", "corpus/internal/deflate", "VersusKlauspost", "10x", "x-faster", 1.5, false},
	{"Language, lid.176.ftz: times fasttext's speed", "langid", "VersusLanguage", "5x", "x-faster", 10, false},
	{"train: times the speed of fasttext supervised", "langid/train", "VersusTrain", "1x", "x-faster", 2, false},
	{"Repetition and quality: times the speed of decoding JSON", "filters", "VersusJSONRepetitionQuality", "10x", "x-faster", 1 / 1.5, false},
	{"Normalising and tokenising: times tiktoken-go's speed", "internal/tokens", "VersusTokens", "3x", "x-faster", 25, false},
	{"Byte-level encoding of the manuals, cold: MB/s", "tokenizer", "Manuals/gpt2", "3x", "MB/cpu-s", 250, false},
	{"export --no-shuffle: times the speed of Hugging Face's encoding", "internal/dev/bench", "VersusHuggingFace", "3x", "x-faster", 30, false},
	{"Shuffling 2.5 GB at --memory 256MiB: peak MiB", "internal/dev/bench", "ShuffleMemory", "1x", "peak-MiB", 384, true},
	{"Signature of 700 shingles: times the speed of brute force in AVX2", "minhash", "VersusSignature", "20x", "x-faster", 1, false},
	{"SA-IS on bytes: times index/suffixarray's speed", "suffixarray", "VersusSAIS", "3x", "x-faster", 1.5, false},
	{"exact on Korean: times its speed on English", "suffixarray", "VersusEnglish", "2x", "x-faster", 1.0 / 3, false},
	{"exact on Korean: scratch space, times the text", "suffixarray", "Korean", "1x", "x-scratch", 2, true},
	{"dedup: times the speed of index/suffixarray.New", "internal/dev/bench", "VersusDedup", "2x", "x-faster", 5, false},
	{"dedup on 200-byte texts: MB a CPU second", "internal/dev/bench", "ShortTexts", "1x", "MB/cpu-s", 20, false},
	{"dedup with verified links: times the CPU without", "internal/dev/bench", "Verification/450x20", "3x", "x-cpu", 1.1, true},
	{"dedup with verified links: times the scratch space without", "internal/dev/bench", "Verification/450x20", "1x", "x-scratch", 1.1, true},
	{"A million near-copies: times the CPU of a tenth of them", "internal/dev/bench", "OneBucket", "1x", "x-cpu", 12, true},
	{"decontaminate with 100,000 items: MB a CPU second", "decontam", "Find", "10x", "MB/cpu-s", 100, false},
	{"filter --annotate: times the CPU of filter", "internal/dev/bench", "Annotate", "3x", "x-cpu", 1.3, true},
	{"select --where: times the CPU of --stages none", "internal/dev/bench", "Where", "5x", "x-cpu", 1 / 0.8, true},
	{"Two cores: times one core's speed", "internal/dev/bench", "Cores", "2x", "x-faster", 1.85, false},
	{"Many files: percent of CPU time that is serial", "internal/dev/bench", "SerialShare/files=256", "1x", "%-serial", 1, true},
	{"1,000 files: times the CPU of 10", "internal/dev/bench", "ManyFiles", "3x", "x-cpu", 1.1, true},
	{"10,000 files: times the CPU of 1,000 such", "internal/dev/bench", "TenTimesTheFiles", "1x", "x-cpu", 11, true},
}

func main() {
	pattern, err := regexp.Compile("(?i)" + strings.Join(os.Args[1:], "|"))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("| What | Measured | Target | |\n|---|---|---|---|")
	for _, r := range rows {
		if pattern.MatchString(r.what + " " + r.benchmark) {
			r.measure()
		}
	}
}

func (r row) measure() {
	name := "Benchmark" + r.benchmark
	out, err := exec.Command("go", "test", "-run=^$", "-timeout=1h", "-bench=^"+name+"$", "-benchtime="+r.turns, module+r.pkg).CombinedOutput()
	if err != nil {
		log.Fatalf("%s: %v\n%s", name, err, out)
	}
	measured := false
	for line := range strings.Lines(string(out)) {
		fields := strings.Fields(line)
		at := slices.Index(fields, r.metric)
		if at < 1 {
			continue
		}
		value, err := strconv.ParseFloat(fields[at-1], 64)
		if err != nil {
			log.Fatalf("%s: %v", name, err)
		}
		what, verdict := r.what, "missed"
		if variant := regexp.MustCompile(`-\d+$`).ReplaceAllString(strings.TrimPrefix(fields[0], name), ""); variant != "" {
			what += " (" + variant[1:] + ")"
		}
		if r.atMost && value <= r.target || !r.atMost && value >= r.target {
			verdict = "met"
		}
		fmt.Printf("| %s | %.3g | %.3g | %s |\n", what, value, r.target, verdict)
		measured = true
	}
	if !measured {
		fmt.Printf("| %s | | %.3g | skipped |\n", r.what, r.target)
	}
}
