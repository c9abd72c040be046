package emit

import (
	"math"
	"strconv"
	"time"

	"github.com/dave/jennifer/jen"

	"github.com/poolgen/poolgen/spec"
)

// defaults declares the version guard and the spec's numbers, each on a line of its
// own so that changing one makes a small diff.
func defaults(n *namer, pool *spec.Pool) *jen.Statement {
	var fields []jen.Code
	field := func(name string, value jen.Code) { fields = append(fields, jen.Id(name).Op(":").Add(value)) }
	flag := func(name string, set bool) {
		if set {
			field(name, jen.Id(n.name("true")))
		}
	}
	field("Name", jen.Lit(pool.Names.Base))
	field("Core", n.size(pool.Workers.Core))
	field("Max", n.size(pool.Workers.Max))
	if pool.Kind != spec.ForkJoin {
		field("KeepAlive", n.duration(pool.Workers.KeepAlive))
	}
	if pool.Queue.Kind != spec.Synchronous {
		field("Capacity", n.size(pool.Queue.Capacity))
	}
	flag("CoreTimeout", pool.Workers.CoreTimeout)
	flag("Array", pool.Queue.Kind == spec.Array)
	flag("OneSize", pool.Queue.Kind == spec.Keyed || pool.Kind != spec.Executor)
	flag("FixedSize", pool.Kind == spec.ForkJoin)
	flag("Crash", pool.Crash)

	poolimpl, name := n.engine("poolimpl"), n.declare("xPoolSpec")
	decls := jen.Comment("If this fails to compile, the poolgen runtime in go.mod is too old for this file.").Line()
	decls.Const().Id("_").Op("=").Id(poolimpl).Dot("Version2").Line().Line()
	decls.Comment(name + " holds the defaults, which options can override.").Line()
	decls.Var().Id(name).Op("=").Id(poolimpl).Dot("Spec")
	decls.Custom(jen.Options{Open: "{", Close: "}", Separator: ",", Multi: true}, fields...).Line().Line()
	if timeout := pool.Timeout.Value; timeout > 0 {
		decls.Const().Id(n.declare("xPoolTimeout")).Op("=").Add(n.duration(timeout)).Line().Line()
	}
	return decls
}

func (n *namer) size(size spec.Size) jen.Code {
	digits := strconv.FormatInt(int64(size), 10)
	switch {
	case size == spec.Auto:
		return jen.Id(n.engine("poolimpl")).Dot("Auto")
	case size == spec.Unbounded:
		return jen.Id(n.engine("pools")).Dot("Unbounded")
	case size > math.MaxInt32:
		// The mask keeps the constant within a 32-bit int.
		return jen.Id(digits).Op("&").Id(n.engine("pools")).Dot("Unbounded")
	}
	return jen.Id(digits)
}

var timeUnits = []struct {
	name string
	size time.Duration
}{
	{"Hour", time.Hour}, {"Minute", time.Minute}, {"Second", time.Second},
	{"Millisecond", time.Millisecond}, {"Microsecond", time.Microsecond}, {"Nanosecond", time.Nanosecond},
}

// duration spells d in the largest unit that divides it.
func (n *namer) duration(d time.Duration) jen.Code {
	for _, unit := range timeUnits {
		switch {
		case d == unit.size:
			return jen.Id(n.engine("time")).Dot(unit.name)
		case d != 0 && d%unit.size == 0:
			return jen.Id(strconv.FormatInt(int64(d/unit.size), 10)).Op("*").Id(n.engine("time")).Dot(unit.name)
		}
	}
	return jen.Lit(0)
}
