// Package machine finds how many cores and how much memory a run may use.
package machine

import (
	"os"
	"path"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"sync"
)

// Workers returns the cores that the machine, cgroup and Slurm allocation allow.
func Workers() int {
	workers := runtime.GOMAXPROCS(0)
	if allotted := number(os.Getenv("SLURM_CPUS_PER_TASK")); allotted > 0 {
		return min(workers, int(allotted))
	}
	return workers
}

// Memory returns a default budget: half of what the machine, cgroup and Slurm
// allocation allow, and no more than helps. It is 1 GiB where none of them says.
var Memory = sync.OnceValue(func() int64 {
	limits := []int64{
		number(find("/proc/meminfo", `MemTotal:\s*(\d+)`)) << 10,
		number(find("/sys/fs/cgroup/memory/memory.limit_in_bytes", `(\d+)`)),
		number(os.Getenv("SLURM_MEM_PER_NODE")) << 20,
		number(os.Getenv("SLURM_MEM_PER_CPU")) << 20 * int64(Workers()),
	}
	for group := path.Join("/", find("/proc/self/cgroup", `(?m)^0::(.*)`)); ; group = path.Dir(group) {
		limits = append(limits, number(find(path.Join("/sys/fs/cgroup", group, "memory.max"), `(\d+)`)))
		if group == "/" {
			break
		}
	}
	budget, known := int64(Workers())<<30, false
	for _, limit := range limits {
		if limit > 0 {
			budget, known = min(budget, limit/2), true
		}
	}
	if !known {
		return 1 << 30
	}
	return budget
})

// find returns the pattern's first group in a file, or "".
func find(file, pattern string) string {
	text, _ := os.ReadFile(file) // absent on other systems
	if match := regexp.MustCompile(pattern).FindSubmatch(text); match != nil {
		return string(match[1])
	}
	return ""
}

func number(text string) int64 {
	n, _ := strconv.ParseInt(strings.TrimSpace(text), 10, 64) // 0 means no limit
	return n
}
