-- Returns each run's id, its sealed info, and whether it is under way without a lease.
local runs = {}
for _, field in ipairs(redis.call('HKEYS', index)) do
  local id = string.match(field, '^info:(.+)$')
  if id then
    local log, lease = keys_of(id)
    if redis.call('EXISTS', log) == 0 then
      unlist(id)
    else
      local info, state = unpack(redis.call('HMGET', index, field, 'state:' .. id))
      local is_abandoned = not size_in(state) and redis.call('EXISTS', lease) == 0
      table.insert(runs, { id, info, is_abandoned and 1 or 0 })
    end
  end
end
return runs
