-- Marks a run's lease as cancelled. Returns whether the run is under way, and whether the mark is new.
local lease = KEYS[1]
local standing, time_left = redis.call('GET', lease), redis.call('PTTL', lease)
if time_left <= 0 then
  return { 0, 0 }
end
if standing == 'cancelled' then
  return { 1, 0 }
end
-- Deleting first lets the script write to a server that is full.
redis.call('DEL', lease)
redis.call('SET', lease, 'cancelled', 'PX', time_left)
return { 1, 1 }
