// Numbers and times in words.
const COMPACT = new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 1 });

export function count(number: number, noun: string): string {
  return `${number.toLocaleString('en')} ${noun}${number === 1 ? '' : 's'}`;
}

export function bytes(size: number): string {
  const power = Math.min(Math.floor(Math.log10(size || 1) / 3), 4);
  const unit = ['', 'kB', 'MB', 'GB', 'TB'][power];
  return unit ? `${(size / 1000 ** power).toFixed(1)} ${unit}` : count(size, 'byte');
}

export function dollars(cost: number): string {
  const digits = cost < 0.1 ? 4 : 2;
  return `$${cost.toLocaleString('en', { minimumFractionDigits: digits, maximumFractionDigits: digits })}`;
}

export function spent(tokens: { input: number; output: number; cost: number | null }): string {
  const cost = tokens.cost === null ? '' : ` · ${dollars(tokens.cost)}`;
  return `${COMPACT.format(tokens.input + tokens.output)} tokens${cost}`;
}

/** A time in seconds since the epoch, with its date unless that is today. */
export function moment(seconds: number): string {
  const date = new Date(seconds * 1000);
  const today = date.toDateString() === new Date().toDateString();
  return date.toLocaleString([], { dateStyle: today ? undefined : 'medium', timeStyle: 'short' });
}
