-- Extends a run's lease, and returns its writer's status. ARGV: those of runs.lua, id, token, lease_seconds.
local id, token, lease_seconds = unpack(ARGV)
local log, lease = keys_of(id)
local state = state_of(id)
if not state or redis.call('EXISTS', log) == 0 then
  return 'log_missing'
end
if state ~= token then
  return 'owned_by_another'
end

redis.call('EXPIRE', log, ttl)
redis.call('EXPIRE', index, ttl)
local mark = redis.call('GET', lease) or 'running'
redis.call('SET', lease, mark, 'EX', lease_seconds)
return mark == 'cancelled' and 'cancelled' or 'stored'
