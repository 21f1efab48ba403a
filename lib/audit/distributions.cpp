#include "audit/distributions.hpp"

#include <array>
#include <bit>

namespace bark {
namespace {

constexpr std::int64_t second_ms = 1000;
constexpr std::int64_t minute_ms = 60 * second_ms;
constexpr std::int64_t hour_ms = 60 * minute_ms;
constexpr std::int64_t day_ms = 24 * hour_ms;
constexpr std::int64_t year_10000_ms = 253'402'300'800'000;
constexpr std::size_t max_time_slots = 50'000;

// The smallest round duration above `step`.
std::int64_t step_after(std::int64_t step) {
  constexpr std::array<std::int64_t, 8> milliseconds{2, 5, 10, 20, 50, 100, 200, 500};
  constexpr std::array<std::int64_t, 6> seconds_or_minutes{1, 2, 5, 10, 15, 30};
  constexpr std::array<std::int64_t, 5> hours{1, 2, 3, 6, 12};
  constexpr std::array<std::int64_t, 8> days{1, 2, 4, 7, 14, 30, 90, 180};
  const std::array<std::pair<std::span<const std::int64_t>, std::int64_t>, 5> scales{
      {{milliseconds, 1},
       {seconds_or_minutes, second_ms},
       {seconds_or_minutes, minute_ms},
       {hours, hour_ms},
       {days, day_ms}}};
  for (const auto& [counts, unit] : scales) {
    for (const std::int64_t count : counts) {
      if (count * unit > step) return count * unit;
    }
  }
  return step * 2;
}

}  // namespace

// Sizes share a bin if they agree in their eleven highest bits.
void SizeDistribution::add(std::size_t bytes) {
  const int shift = std::max(static_cast<int>(std::bit_width(bytes)) - 11, 0);
  const std::size_t index = (static_cast<std::size_t>(shift) << 10U) + (bytes >> shift);
  if (index >= bins_.size()) bins_.resize(index + 1);
  const auto size = static_cast<std::int64_t>(bytes);
  Bin& bin = bins_[index];
  bin = {bin.count + 1, std::min(bin.least, size), std::max(bin.greatest, size)};
  ++count_;
  total_ += size;
}

SizeDistribution::Percentile SizeDistribution::percentile(int percent) const {
  std::int64_t rank = std::max<std::int64_t>((count_ * percent + 99) / 100, 1);
  for (const Bin& bin : bins_) {
    if (rank == 1 && bin.count > 0) return {bin.least};
    if (rank <= bin.count) return {bin.greatest, rank == bin.count || bin.least == bin.greatest};
    rank -= bin.count;
  }
  return {};
}

void TimeDistribution::add(Timestamp time) {
  span_.add({time, time});
  ++count_;
  const std::int64_t ms = std::min(time.value, year_10000_ms - 1);
  if (!slots_.empty()) {
    auto& [start, count] = *slots_.rbegin();  // where most records go
    if (start <= ms && ms < start + slot_ms_) {
      ++count;
      return;
    }
  }
  ++slots_[ms - ms % slot_ms_];
  while (slots_.size() > max_time_slots) coarsen();
}

void TimeDistribution::coarsen() {
  std::int64_t width = step_after(slot_ms_);
  // Each slot width must divide the next one, and the usual widths of a bar.
  const auto suits = [&](std::int64_t step) {
    if (step > day_ms) return step % slot_ms_ == 0 && step >= 180 * day_ms;
    return step == 10 || step == 100 || step == second_ms || step == minute_ms || step == hour_ms ||
           step == day_ms;
  };
  while (!suits(width)) width = step_after(width);
  slot_ms_ = width;
  for (const auto& [start, count] : std::exchange(slots_, {}))
    slots_[start - start % width] += count;
}

std::int64_t TimeDistribution::slot_of_rank(std::int64_t rank) const {
  for (const auto& [start, count] : slots_) {
    if (rank < count) return start;
    rank -= count;
  }
  return slots_.rbegin()->first;
}

TimeHistogram TimeDistribution::histogram(std::int64_t max_bars) const {
  if (slots_.empty()) return {};
  // An outlier is in the first or last 1%, and further from the rest than the rest's own span.
  const std::int64_t outliers = count_ / 100;
  const std::int64_t low = slot_of_rank(outliers);
  const std::int64_t high = slot_of_rank(count_ - 1 - outliers);
  const std::int64_t outlier_margin = std::max(high - low, second_ms);
  const std::int64_t first = slots_.lower_bound(low - outlier_margin)->first;
  const std::int64_t last = std::prev(slots_.upper_bound(high + outlier_margin))->first;

  std::int64_t step = slot_ms_;
  while (step % slot_ms_ != 0 || last / step - first / step >= max_bars) step = step_after(step);
  TimeHistogram histogram{{first - first % step},
                          Duration(step),
                          std::vector<std::int64_t>(last / step - first / step + 1)};
  for (const auto& [start, count] : slots_) {
    const std::int64_t bar = start / step - first / step;
    if (bar < 0) {
      histogram.earlier += count;
    } else if (bar >= std::ssize(histogram.counts)) {
      histogram.later += count;
    } else {
      histogram.counts[bar] += count;
    }
  }
  return histogram;
}

}  // namespace bark
