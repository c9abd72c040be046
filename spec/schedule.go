package spec

import "gopkg.in/yaml.v3"

// timesAdvice is for a spec that tries to say when its tasks run.
const timesAdvice = "a spec holds no times: with kind: scheduled, your code gives them to the pool's ScheduleOn, as a calendar such as pools.Daily, or to ScheduleAtFixedRate"

// timeKeys are the keys under which other schedulers take such times.
var timeKeys = []string{"cron", "crontab", "every", "interval", "period", "at", "fixedRate", "fixedDelay"}

func (p *poolReader) readSchedule() {
	f := p.keys.get("schedule")
	if f.value != nil && f.value.Kind != yaml.MappingNode && !isNull(f.value) {
		p.diags.Errorf(p.pos(f.value), "schedule cannot be %s, since %s", describe(f.value), timesAdvice)
		return
	}
	s := p.section(f)
	if p.Kind == Executor || p.Kind == ForkJoin {
		p.refuse(f, "remove it, or write kind: scheduled")
		return
	}
	p.Schedule = Schedule{
		CatchUp:               p.is(s.get("missed"), "catch-up"),
		StopOnFailure:         p.is(s.get("on_failure"), "stop"),
		DelayedAfterShutdown:  p.is(s.get("delayed_after_shutdown"), "run"),
		PeriodicAfterShutdown: p.is(s.get("periodic_after_shutdown"), "run"),
	}
}
