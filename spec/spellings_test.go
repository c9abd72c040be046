package spec

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
)

// spellings has, for a line with a gap for a value, the other ways to write each clean value.
var spellings = map[string]map[string][]string{
	"workers: %s": {
		"1000":             {"1_000", "1,000", "1 000", "1\u202f000", "1k", "1K", "1 k", "1e3", "+1000", "1000.0", "0.001M"},
		"1500":             {"1.5k", "1.500k"},
		"2000000":          {"2M", "2,000,000", "2_000_000"},
		"1024":             {"1Ki"},
		"auto":             {"AUTO"},
		"{max: unbounded}": {"unbounded", "unlimited"},
	},
	"workers:\n  core: %s\n  max: 1": {"0": {"0.0", "0k"}},
	"queue: %s": {
		"{capacity: 100}":                     {"100", "'100'", "{kind: ArrayBlockingQueue, capacity: 100}"},
		"{capacity: 10000}":                   {"10k", "10,000"},
		"{kind: linked, capacity: unbounded}": {"unbounded", "Unlimited", "infinite", "no limit", "{capacity: unbounded}", "{capacity: inf}"},
		"synchronous":                         {"SynchronousQueue", "java.util.concurrent.SynchronousQueue"},
		"{}":                                  {"{max_wait: none}", "{max_wait: unlimited}"},
	},
	"preset: cached\nqueue: %s":  {"{kind: linked, capacity: unbounded}": {"unbounded"}, "{kind: array, capacity: 8}": {"8"}},
	"kind: scheduled\nqueue: %s": {"{capacity: 8}": {"8"}, "{}": {"unbounded"}},
	"kind: %s\nhandler: h":       {"forkjoin": {"fork/join", "Fork Join", "ForkJoinPool"}},
	"preset: %s":                 {"single": {"Executors.newSingleThreadExecutor"}},
	"policy: %s":                 {"caller-runs": {"caller runs", "CallerRunsPolicy", "ThreadPoolExecutor.CallerRunsPolicy"}},
	"timings: %s": {
		"true":  {"yes", "Yes", "ON", "y", "enabled", "1"},
		"false": {"no", "Off", "N", "disabled", "none", "0"},
	},
	"timeout: %s": {
		"5s":    {"5 s", "5S", "5sec", "5 secs", "5 sec.", "5 seconds", "5 SECONDS", "5\u00a0s", "PT5S", "pt5s", "00:00:05", "5,000 ms", "5_000ms"},
		"5m":    {"5min", "5 mins", "5 MIN", "5 m", "5 minutes", "PT5M", "0:05:00"},
		"1h30m": {"1h 30m", "1H30M", "1 hour 30 minutes", "1 hr, 30 min", "1 hour and 30 minutes", "1.5 hours", "PT1H30M", "01:30:00"},
		"24h":   {"1d", "1D", "1 day", "P1D"},
		"26h":   {"1d2h", "P1DT2H"},
		"336h":  {"2w", "2 weeks", "P2W"},
		"500ms": {"500 ms", "500MS", "500 millis", "500 milliseconds", "0.5 seconds", "PT0.5S", "00:00:00.5", "500000 micros"},
	},
	"retry: %s": {
		"{}":                {"true", "yes", "on", "{jitter: 20%}", "{jitter: 20 %}", "{jitter: true}", "{within: none}", "{within: forever}"},
		"unbounded":         {"forever", "unlimited", "{attempts: infinite}"},
		"{jitter: 0.07}":    {"{jitter: 7%}"},
		"{jitter: 0}":       {"{jitter: none}", "{jitter: off}", "{jitter: 0%}"},
		"{backoff: 0s}":     {"{backoff: none}", "{backoff: 0 seconds}", "{backoff: PT0S}"},
		"{max_backoff: 1h}": {"{max_backoff: 1 hour}"},
	},
	"rate: %s": {
		"5/s":      {"5/sec", "5/second", "5/S", "5 / sec", "5 per second", "5 PER SEC", "5rps", "5 QPS", "5 tps", "5Hz", "5r/s", "5 req/s", "5 jobs a second", "05/s", "5.0/s", "5/PT1S"},
		"100/m":    {"100/min", "100 per minute", "100 requests per minute", "100 RPM", "100 times a minute", "{limit: 100/minute}"},
		"3/h":      {"3 an hour", "3/hr", "3/H", "3rph"},
		"1000/24h": {"1000/day", "1k/d", "1,000 per day", "1000 RPD"},
		"10000/s":  {"10k/s", "10K/s", "10,000/s", "10_000/s", "10k rps"},
		"1/2s":     {"0.5/s", ".5 rps", "1 every 2 seconds", "1 in 2s"},
		"3/2s":     {"1.5/s"},
		"5/1ms":    {"5/ms"},
	},
	keyed + "per_key: %s": {
		"{rate: 5/s}": {"{rate: 5/sec}"},
		"{}":          {"{rate: none}", "{breaker: off}", "{capacity: unlimited}"},
	},
	"coalesce: %s":                    {"first": {"true", "yes"}, "{running: true}": {"{running: yes}"}},
	"breaker: %s":                     {"true": {"yes", "on"}},
	"batch: %s":                       {"1000": {"1k", "{size: 1k, wait: none}", "{size: 1k, weight: unlimited}"}},
	"workers: {max: 8, adaptive: %s}": {"true": {"yes", "{latency: none}"}, "false": {"no"}},
	"weight:\n  by: w\n  limit: %s": {
		"64MiB":     {"64Mi", "64mi", "64mib", "64 MIB", "67,108,864", "65536Ki"},
		"10000":     {"10k", "10_000", "1e4", "10000B", "10000 bytes", "10K tokens"},
		"1500GB":    {"1.5TB"},
		"1024GiB":   {"1TiB", "1Ti"},
		"unbounded": {"unlimited", "none"},
	},
	"weight:\n  by: w\n  rate: %s": {
		"90000/m":        {"90000/min", "90,000/m", "90k/m", "90000 TPM", "90K tpm", "90k tokens per minute", "{limit: 90k/min, burst: 90k}"},
		"1000000/m":      {"1M tokens/min"},
		"10MiB/s":        {"10MiB/sec", "10mib/s", "10Mi per second"},
		"512/s":          {"512 bytes a second"},
		"5000000000/24h": {"5GB/day"},
		"none":           {"unbounded", "off"},
	},
}

func TestSpellingsReadAsTheCleanOne(t *testing.T) {
	schema := loadSchema(t)
	for format, values := range spellings {
		for clean, others := range values {
			want := meaning(mustParse(t, onePool(fmt.Sprintf(format, clean))))
			for _, other := range others {
				source := onePool(fmt.Sprintf(format, other))
				if file, diags := Parse("poolgen.yaml", []byte(source)); len(diags) > 0 || meaning(file) != want {
					t.Errorf("this does not read as %s:\n%s%s", clean, source, render(diags))
				}
				if err := schema.validate(t, source); err != nil {
					t.Errorf("the schema refuses this: %v\n%s", err, source)
				}
			}
		}
	}
}

func TestAWordForNoneUndoesAnAnchor(t *testing.T) {
	const plain = "pools: {P: {task: Job, policy: caller-runs}}"
	want := meaning(mustParse(t, plain))
	for name, value := range map[string]string{
		"preset": "single", "timeout": "1s", "hooks": "{drop: f}", "retry": "3", "rate": "5/s", "per_key": "{}",
		"coalesce": "first", "batch": "8", "weight": "{by: w}", "breaker": "true", "pause": "true",
	} {
		for _, word := range []string{"false", "no", "Off", "none", "never", "disabled"} {
			source := fmt.Sprintf("pools: {P: {<<: {%[1]s: %[2]s}, %[1]s: %[3]s, task: Job, policy: caller-runs}}", name, value, word)
			if got := meaning(mustParse(t, source)); got != want {
				t.Errorf("%s\n got: %s\nwant: %s", source, got, want)
			}
		}
	}
}

func TestAmbiguousValues(t *testing.T) { checkDiagnostics(t, ambiguousValues) }

func badTimeout(value, advice string) diagnosed {
	return diagnosed{onePool("timeout: " + value), fmt.Sprintf("4:14: timeout cannot be %q%s", value, advice)}
}

func badQueue(value, advice string) diagnosed {
	return diagnosed{onePool("queue: " + value), fmt.Sprintf("4:12: queue.capacity cannot be %q%s", value, advice)}
}

const (
	anyDuration = "; write a duration, such as 500ms, 30s or 1h30m"
	months      = ", since months and years differ in length; write days, such as 30d"
	capital     = ", whose M may mean minutes or months; write m for minutes, or days, such as 30d"
	octal       = ", which YAML may read as octal; drop the leading zero"
	point       = ", whose point may group thousands or start a fraction; write the number without a point, or with fewer decimals"
	comma       = ", whose comma does not group thousands; write a fraction with a point"
	separator   = ", whose separator may group thousands or start a fraction; write a whole number without one"
	cutShort    = "a comma ends a value between { and }, and so cuts this number short; write it without commas"
)

var ambiguousValues = []diagnosed{
	{onePool("timeout: 30"), "4:14: timeout has no unit; write 30s for seconds or 30ms for milliseconds"},
	{onePool("timeout: 30_000"), "4:14: timeout has no unit; write 30_000s for seconds or 30_000ms for milliseconds"},
	{onePool("workers: {keep_alive: forever}"), `4:27: workers.keep_alive cannot be "forever", since only core workers can stay for good; write core for those, or a duration such as 0s or 1h`},
	badTimeout("5M", capital),
	badTimeout("P1M", months),
	badTimeout("1 month", months),
	badTimeout("1y", months),
	badTimeout("1,5s", comma),
	badTimeout("0,500s", comma),
	badTimeout("PT1,500S", separator),
	badTimeout("1,500s", separator),
	badTimeout("1,250 seconds", separator),
	badTimeout("30.000 ms", separator),
	badTimeout("1:30", ", which may start with hours or minutes; write the units, as in 1h30m or 1m30s"),
	badTimeout("1h30", anyDuration),
	badTimeout("5 ss", anyDuration),
	badTimeout("PT", anyDuration),
	badTimeout("-5 seconds", anyDuration),
	badTimeout("soon", anyDuration),
	badTimeout("99999999 weeks", anyDuration),

	badQueue("1.000", point),
	badQueue("1.000.000", point),
	badQueue("1,5", comma),
	badQueue("1,500k", separator),
	badQueue("1,0000", comma),
	badQueue("0_10", octal),
	badQueue("64m", ", whose m may mean thousandths, minutes or millions; write the number in full"),
	badQueue("64MB", "; write a positive whole number or unbounded"),
	badQueue("1.0005k", "; write a positive whole number or unbounded"),
	badQueue("3000M", ", which overflows a 32-bit int; write at most 2147483647"),
	badQueue("-1", ", which means different things in different pools; for no limit, write unbounded"),
	{onePool("queue: {capacity: none}"), `4:23: queue.capacity cannot be "none", which means different things in different pools; for no limit, write unbounded`},
	{onePool("queue: none"), `4:12: queue.kind cannot be "none"; write synchronous for no queue, or unbounded for no limit`},
	{onePool("queue: 0"), "4:12: queue.capacity cannot be 0; write queue: synchronous for no queue, or capacity: unbounded for no limit"},
	{onePool("queue: {kind: 256}"), `4:19: queue.kind cannot be "256"; write capacity: 256`},
	{onePool("queue: {kind: array, capacity: unlimited}"), "4:36: an array queue is allocated up front, so it cannot be unbounded; write kind: linked, or give a number"},
	{onePool("timings: -1"), `4:14: timings cannot be "-1"; write true or false`},
	{onePool("breaker: 1"), `4:14: breaker cannot be "1"; write true, false or a map, such as breaker: {failures: 10, cooldown: 10s}`},
	{onePool("retry: false\nhooks: {retry: r}"), "5:13: hooks.retry is never called in a pool without retry; add it, such as retry: 5, or remove the hook"},

	badRate("5/M", capital),
	badRate("1.000/s", point),
	badRate("1,5/s", comma),
	badRate("5/1,500s", separator),
	badRate("5 thousand per second", ", whose count has a word that poolgen does not know; write the number alone, as in 100/m"),
	badRate("100 TPM", anyRate),
	badRate("-1", "; for no limit, write rate: none"),
	badRate("10MiB/s", ", since it counts tasks; for bytes or tokens, write it under weight, as in weight: {by: Job.Size, rate: 10MiB/s}"),
	{onePool("rate: {limit: unlimited}"), `4:19: rate.limit cannot be "unlimited"; for no limit, write rate: none`},

	badWeight("64m", severalUnits("64MB", "64MiB")),
	badWeight("10K", severalUnits("10kB", "10KiB")),
	badWeight("2G", severalUnits("2GB", "2GiB")),
	badWeight("64Mb", severalUnits("64MB", "64MiB")),
	badWeight("64Mib", severalUnits("64MB", "64MiB")),
	badWeight("1.500", point),
	badWeight("1,5GiB", comma),
	badWeight("1,500GB", separator),
	{onePool("weight: {by: w, limit: 10.000}"), "4:28: warning: weight.limit reads 10.000 as 10, since a point starts a fraction; write the number without a point"},
	{onePool("weight: {by: w, rate: 90.000/m}"), "4:27: warning: weight.rate reads 90.000 as 90, since a point starts a fraction; write the number without a point"},

	{onePool("queue: {capacity: 1,000}"), "4:23: " + cutShort},
	{onePool("queue: {capacity: 1,000,000, kind: linked}"), "4:23: " + cutShort},
	{onePool("rate: {limit: 10,000/s, burst: 2}"), "4:19: " + cutShort},
	{onePool("retry: {jitter: 0,5}"), "4:21: " + cutShort + "\n4:21: retry.jitter cannot be \"0,5\"" + comma},
}

func severalUnits(decimal, binary string) string {
	return ", whose unit has several meanings; write " + decimal + " for powers of 1000, or " + binary + " for powers of 1024"
}

// spelledValues returns every value in spellings, once.
func spelledValues() []string {
	var all []string
	for _, values := range spellings {
		all = slices.AppendSeq(all, maps.Keys(values))
		for _, others := range values {
			all = append(all, others...)
		}
	}
	all = slices.DeleteFunc(all, func(value string) bool { return strings.ContainsAny(value, "{'") })
	slices.Sort(all)
	return slices.Compact(all)
}
