import {
  Asterisk,
  Binary,
  Braces,
  Calendar,
  CalendarClock,
  CaseSensitive,
  Clock,
  DecimalsArrowRight,
  DollarSign,
  Globe,
  Hash,
  List,
  type LucideIcon,
  Percent,
  Table2,
  Timer,
  ToggleLeft,
} from "lucide-react";

const icons: Partial<Record<string, LucideIcon>> = {
  text: CaseSensitive,
  number: DecimalsArrowRight,
  "Currency.Type": DollarSign,
  "Percentage.Type": Percent,
  date: Calendar,
  datetime: CalendarClock,
  datetimezone: Globe,
  time: Clock,
  duration: Timer,
  logical: ToggleLeft,
  binary: Binary,
  table: Table2,
  record: Braces,
  list: List,
};

/** For a type as the server or M names it. */
export function iconOfType(type: string): LucideIcon {
  if (/^(Int\d|Byte)/.test(type)) return Hash;
  return icons[type.replace("type ", "").replace(/^(Double|Single|Decimal)\.Type/, "number")] ?? Asterisk;
}
