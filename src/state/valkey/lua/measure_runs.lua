-- Returns the id, the bytes and the trimmable bytes of each run that has ended, oldest first.
local runs = {}
for _, id in ipairs(redis.call('ZRANGE', by_end, 0, -1)) do
  local bytes, trimmable_bytes = size_in(state_of(id))
  if bytes and redis.call('EXISTS', (keys_of(id))) == 1 then
    table.insert(runs, { id, bytes, trimmable_bytes })
  else
    delete(id)
  end
end
return runs
