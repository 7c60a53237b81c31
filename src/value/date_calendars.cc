// value/date_calendars.cc: converts to and from the Thai, Saudi and Persian calendars.
#include "value/date_calendars.h"

#include <unicode/ucal.h>

#include <array>
#include <memory>
#include <string>

#include "value/per_thread.h"

namespace pqflow {
namespace {

constexpr int kBuddhistYearsAhead = 543;
constexpr int64_t kUnixEpochDays = kUnixEpochTicks / kTicksPerDay;
constexpr double kMillisecondsPerDay = 86'400'000;

struct CalendarFacts {
  const char* icu_name;
  int last_two_digit_year;
};
constexpr std::array<CalendarFacts, 4> kCalendars = {
    {{"gregorian", 2049}, {"buddhist", 2572}, {"islamic-umalqura", 1451}, {"persian", 1410}}};

struct CloseCalendar {
  void operator()(UCalendar* calendar) const { ucal_close(calendar); }
};

UCalendar* ThreadCalendar(CalendarSystem system) {
  static PQFLOW_THREAD_LOCAL std::array<std::unique_ptr<UCalendar, CloseCalendar>, kCalendars.size()>
      calendars;
  auto& calendar = calendars[static_cast<size_t>(system)];
  if (!calendar) {
    UErrorCode status = U_ZERO_ERROR;
    const std::string locale = std::string("en@calendar=") + IcuCalendarName(system);
    calendar.reset(ucal_open(u"UTC", -1, locale.c_str(), UCAL_DEFAULT, &status));
    ucal_setAttribute(calendar.get(), UCAL_LENIENT, 0);
  }
  return calendar.get();
}

}  // namespace

const char* IcuCalendarName(CalendarSystem calendar) {
  return kCalendars[static_cast<size_t>(calendar)].icu_name;
}

CivilDate DateIn(CalendarSystem calendar, int64_t ticks) {
  if (calendar == CalendarSystem::kGregorian || calendar == CalendarSystem::kBuddhist) {
    CivilDate date = DateOf(ticks);
    if (calendar == CalendarSystem::kBuddhist) date.year += kBuddhistYearsAhead;
    return date;
  }
  UCalendar* icu = ThreadCalendar(calendar);
  UErrorCode status = U_ZERO_ERROR;
  const int64_t days = ticks / kTicksPerDay - kUnixEpochDays;
  ucal_setMillis(icu, static_cast<double>(days) * kMillisecondsPerDay, &status);
  return {ucal_get(icu, UCAL_EXTENDED_YEAR, &status), ucal_get(icu, UCAL_MONTH, &status) + 1,
          ucal_get(icu, UCAL_DATE, &status)};
}

std::optional<int64_t> TicksIn(CalendarSystem calendar, CivilDate date) {
  if (calendar == CalendarSystem::kGregorian || calendar == CalendarSystem::kBuddhist) {
    if (calendar == CalendarSystem::kBuddhist) date.year -= kBuddhistYearsAhead;
    return IsValid(date) ? std::optional(TicksOf(date)) : std::nullopt;
  }
  if (date.year < 1 || date.year > 9999) return std::nullopt;
  UCalendar* icu = ThreadCalendar(calendar);
  UErrorCode status = U_ZERO_ERROR;
  ucal_clear(icu);
  ucal_setDate(icu, date.year, date.month - 1, date.day, &status);
  const auto days = static_cast<int64_t>(ucal_getMillis(icu, &status) / kMillisecondsPerDay);
  const int64_t ticks = (days + kUnixEpochDays) * kTicksPerDay;
  return U_SUCCESS(status) != 0 && ticks < kEndTicks ? std::optional(ticks) : std::nullopt;
}

int FullYear(CalendarSystem calendar, int two_digits) {
  const int last = kCalendars[static_cast<size_t>(calendar)].last_two_digit_year;
  return last - (last - two_digits) % 100;
}

}  // namespace pqflow
